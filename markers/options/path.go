package options

import (
	"fmt"
	"strings"
)

// StepKind says how a [Step] descends into a schema.
type StepKind int

const (
	// Property steps into a named property.
	Property StepKind = iota
	// Items steps into the items of a list. It is written [].
	Items
	// Values steps into the values of a map. It is written *.
	Values
)

// Step is one element of a [Path]. Only a [Property] has a Name.
type Step struct {
	Kind StepKind
	Name string
}

// Path leads from a schema's root to one field, as in spec.nodeGroups.*.gpus[].name.
type Path []Step

// escapable are the characters that need a backslash in a property name.
const escapable = `.,:[]*\`

// String writes the path in the form that [ParsePath] reads.
func (p Path) String() string {
	var out strings.Builder
	for i, step := range p {
		if i > 0 && step.Kind != Items {
			out.WriteByte('.')
		}
		switch step.Kind {
		case Items:
			out.WriteString("[]")
		case Values:
			out.WriteByte('*')
		case Property:
			for _, c := range []byte(step.Name) {
				if strings.IndexByte(escapable, c) >= 0 {
					out.WriteByte('\\')
				}
				out.WriteByte(c)
			}
		}
	}
	return out.String()
}

// ParsePath reads a path. A backslash escapes . , : [ ] * and \ in a property name.
func ParsePath(text string) (Path, error) {
	var path Path
	for i, segment := range splitUnescaped(text, '.') {
		name, rest, err := cutName(segment)
		switch {
		case err != nil:
			return nil, fmt.Errorf("path %q: %w", text, err)
		case name != "":
			path = append(path, Step{Name: name})
		case strings.HasPrefix(rest, "*"):
			path = append(path, Step{Kind: Values})
			rest = rest[1:]
		case i > 0 || rest == "":
			return nil, fmt.Errorf("path %q has an empty property name", text)
		}
		for ; strings.HasPrefix(rest, "[]"); rest = rest[2:] {
			path = append(path, Step{Kind: Items})
		}
		if rest != "" {
			return nil, fmt.Errorf("path %q has a stray %q: write [] for items, .* for map values, or escape it with a backslash",
				text, rest)
		}
	}
	return path, nil
}

// cutName reads a property name up to the first special character.
func cutName(segment string) (name, rest string, err error) {
	var out []byte
	for i := 0; i < len(segment); i++ {
		if segment[i] == '\\' {
			i++
			if i == len(segment) || strings.IndexByte(escapable, segment[i]) < 0 {
				return "", "", fmt.Errorf("a backslash may only precede one of %s", escapable)
			}
		} else if strings.IndexByte(escapable, segment[i]) >= 0 {
			return string(out), segment[i:], nil
		}
		out = append(out, segment[i])
	}
	return string(out), "", nil
}

func splitUnescaped(text string, separator byte) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}
