package report

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/secret"
	"github.com/cozystack/crdgate/internal/suggest"
)

// section is the changes that the same units make in the same clusters.
type section struct {
	title   string
	changes []change.Change
}

// sections says once what happens alike in several places.
func (r Report) sections() (sections []section) {
	alike := map[string][]change.Change{}
	var effects []string
	for _, c := range r.Plan.Changes {
		effect := c.Effect()
		if alike[effect] == nil {
			effects = append(effects, effect)
		}
		alike[effect] = append(alike[effect], c)
	}
	indexes := map[string]int{}
	for _, effect := range effects {
		title := r.titleOf(alike[effect])
		if _, isKnown := indexes[title]; !isKnown {
			indexes[title] = len(sections)
			sections = append(sections, section{title: title})
		}
		sections[indexes[title]].changes = append(sections[indexes[title]].changes, alike[effect][0])
	}
	return sections
}

func (r Report) titleOf(changes []change.Change) string {
	var units, clusters []string
	for _, c := range changes {
		units = append(units, c.Unit)
		if c.Cluster != "" {
			clusters = append(clusters, c.Cluster)
		}
	}
	list := func(names []string) string {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		if r.Verbose {
			return suggest.List(names, len(names))
		}
		return suggest.List(names, 3)
	}
	if len(clusters) == 0 {
		return list(units)
	}
	return list(units) + ", in " + list(clusters)
}

var signs = map[change.Action]string{change.Create: "+", change.Update: "~", change.Delete: "-"}

// linesOf returns a change as the lines of a diff: each starts with +, -, ~ or a space.
func (r Report) linesOf(c change.Change) []string {
	const mostLines, mostRunes = 40, 200
	title := signs[c.Action] + " " + c.Name()
	if c.Recreated {
		title += " is deleted and made anew"
	}
	if c.Loses != "" {
		title += ", and loses " + c.Loses
	}
	lines := []string{title}
	for _, field := range c.Fields {
		lines = append(lines, fieldLines(field)...)
	}
	if r.Verbose {
		return lines
	}
	if len(lines) > mostLines+1 {
		lines = append(lines[:mostLines], fmt.Sprintf("    and %d more lines; --verbose lists them", len(lines)-mostLines))
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > mostRunes {
			lines[i] = string(runes[:mostRunes]) + "..."
		}
	}
	return lines
}

func fieldLines(field change.Field) []string {
	const mostInline = 120
	before, wasShort := inline(field.Before)
	after, isShort := inline(field.After)
	switch {
	case field.Before == nil && isShort:
		return []string{"+   " + field.Path + ": " + after}
	case field.After == nil && wasShort:
		return []string{"-   " + field.Path + ": " + before}
	case field.Before == nil:
		return append([]string{"+   " + field.Path + ":"}, withSign("+", block(field.After))...)
	case field.After == nil:
		return append([]string{"-   " + field.Path + ":"}, withSign("-", block(field.Before))...)
	case reflect.DeepEqual(field.Before, field.After): // They differ in what is masked.
		return []string{"~   " + field.Path + " changes"}
	case wasShort && isShort && len(before+after) <= mostInline:
		return []string{"~   " + field.Path + ": " + before + " -> " + after}
	}
	return append([]string{"~   " + field.Path + ":"}, lineDiff(block(field.Before), block(field.After))...)
}

// inline returns a scalar of one line as JSON, so that a string and a number look different.
func inline(value any) (text string, isShort bool) {
	switch value := value.(type) {
	case map[string]any:
		return "{}", len(value) == 0
	case []any:
		return "[]", len(value) == 0
	case string:
		if value == secret.Mask {
			return value, true
		}
		return fmt.Sprintf("%q", value), !strings.Contains(value, "\n")
	}
	encoded, _ := json.Marshal(value) // It was decoded from JSON or YAML.
	return string(encoded), true
}

// block returns a text as it is, and any other value as YAML.
func block(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	encoded, _ := yaml.Marshal(value) // It was decoded from JSON or YAML.
	return string(encoded)
}

func withSign(sign, text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, sign+"     "+strings.TrimSuffix(line, "\n"))
	}
	return lines
}

func lineDiff(before, after string) (lines []string) {
	// The mark of a missing line break is worth its room only if that is what differs.
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before += "\n"
		after += "\n"
	}
	const headLines = 4
	unified := slices.Collect(strings.Lines(string(diff.Diff("old", []byte(before), "new", []byte(after)))))
	for _, line := range unified[min(headLines, len(unified)):] {
		switch line[0] {
		case '@':
			lines = append(lines, "      ...")
		case '\\':
			lines = append(lines, "      (no line break at the end)")
		default:
			lines = append(lines, withSign(line[:1], line[1:])...)
		}
	}
	return lines
}

func (r Report) writeChanges(out *strings.Builder) {
	if r.Plan == nil {
		return
	}
	colours := map[byte]string{'+': green, '~': yellow, '-': red}
	for _, s := range r.sections() {
		out.WriteString(r.paint(bold, "changes of "+Printable(s.title)+":") + "\n")
		for _, c := range s.changes {
			for _, line := range r.linesOf(c) {
				line = Printable(strings.ReplaceAll(line, "\t", "  "))
				if colour, isChanged := colours[line[0]]; isChanged {
					line = r.paint(colour, line)
				}
				out.WriteString(line + "\n")
			}
		}
		out.WriteByte('\n')
	}
}

// addChanges folds each section away. One that is too long for the room left has only the names of its objects.
func (r Report) addChanges(p *page, limit int) {
	if r.Plan == nil {
		return
	}
	sections := r.sections()
	for i, s := range sections {
		var whole, names strings.Builder
		for _, c := range s.changes {
			lines := r.linesOf(c)
			names.WriteString(Printable(lines[0]) + "\n")
			for _, line := range lines {
				whole.WriteString(Printable(line) + "\n")
			}
		}
		body, title := whole.String(), markdownText(s.title)+": "+Count(len(s.changes), "object")
		const roomForEach = 400
		if p.text.Len()+len(body)+roomForEach*(len(sections)-i) > limit {
			body = names.String()
			title += ", without their fields for lack of room"
		}
		p.add(fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s</details>\n", title, codeBlock("diff", body)), limit)
	}
}
