package explore

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

var (
	keyLine      = regexp.MustCompile(`^( *)([\w.-]+):(?:\s+(.*))?$`)
	emptyValue   = regexp.MustCompile(`^(?:\[\]|\{\}|null|~)?\s*(?:#.*)?$`)
	commentedKey = regexp.MustCompile(`(?m)^[ #]*#[ -]*([\w.-]+):`)
	commentLine  = regexp.MustCompile(`^( *)#+ ?(.*)$`)
)

// liveKey is one of values.yaml that is not commented out.
type liveKey struct {
	name   string
	indent int
}

// addExamples reads the comments of a values.yaml. An example is a key that is commented out, or what follows an empty one.
func (k *knowledge) addExamples(prefix flow.Path, text string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for _, match := range commentedKey.FindAllStringSubmatch(text, -1) {
		k.mentioned[match[1]] = true
	}
	var open []liveKey
	pathAt := func(indent int) flow.Path {
		path := prefix
		for _, key := range open {
			if key.indent < indent {
				path = path.Child(key.name)
			}
		}
		return path
	}
	for i := 0; i < len(lines); i++ {
		if match := keyLine.FindStringSubmatch(lines[i]); match != nil {
			key := liveKey{match[2], len(match[1])}
			open = append(open[:len(pathAt(key.indent))-len(prefix)], key)
			if emptyValue.MatchString(match[3]) {
				k.addContent(pathAt(key.indent+1), key, uncommented(lines[i+1:]))
			}
		} else if block := uncommented(lines[i:]); len(block) > 0 {
			k.addKeys(block, func(line int) flow.Path { return pathAt(indentOf(lines[i+line])) })
			i += len(block) - 1
		}
	}
}

// uncommented returns the comment lines that some lines start with, without their marks.
func uncommented(lines []string) (block []string) {
	for _, line := range lines {
		match := commentLine.FindStringSubmatch(line)
		if match == nil {
			break
		}
		block = append(block, match[1]+match[2])
	}
	return block
}

func indentOf(line string) int {
	return len(line) - len(strings.TrimLeft(line, " "))
}

// addContent takes the comment after an empty key. At the key's own indent, only a list is told from the next key's text.
func (k *knowledge) addContent(path flow.Path, key liveKey, block []string) {
	for start, line := range block {
		match := keyLine.FindStringSubmatch(line)
		isContent := strings.HasPrefix(strings.TrimSpace(line), "- ") || match != nil && indentOf(line) > key.indent
		if match != nil && (match[2] == key.name || !isContent) {
			return
		}
		if isContent {
			k.addExample(path, longestValue(block[start:], indentOf(line)))
			return
		}
	}
}

// addKeys takes what gives the map that each line of the block stands in.
func (k *knowledge) addKeys(block []string, parentOf func(line int) flow.Path) {
	for i := 0; i < len(block); i++ {
		match := keyLine.FindStringSubmatch(block[i])
		if match == nil {
			continue
		}
		end := i + 1
		isItem := func(line string) bool { return strings.HasPrefix(line, match[1]+"- ") }
		for end < len(block) && (indentOf(block[end]) > len(match[1]) || isItem(block[end])) {
			end++
		}
		entries, _ := longestValue(block[i:end], len(match[1])).(map[string]any)
		k.addExample(parentOf(i).Child(match[2]), entries[match[2]])
		i = end - 1
	}
}

// longestValue returns the value of as many of the first lines as are a map or a list in YAML, or nil.
func longestValue(lines []string, indent int) any {
	const mostLines = 60
	for end := range min(len(lines), mostLines) {
		isProse := indentOf(lines[end]) == indent && !keyOrItem.MatchString(lines[end][indent:])
		if indentOf(lines[end]) < indent || isProse {
			lines = lines[:end]
			break
		}
	}
	for end := min(len(lines), mostLines); end > 0; end-- {
		var value any
		if yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), &value) == nil {
			return value
		}
	}
	return nil
}

var keyOrItem = regexp.MustCompile(`^(?:- |["']?[\w./-]+["']?:(?: |$))`)

func (k *knowledge) addExample(path flow.Path, example any) {
	hasPlaceholder := slices.ContainsFunc(manifest.Scalars(example), func(text string) bool { return strings.HasPrefix(text, "<") })
	if isTrue(example) && !hasPlaceholder && k.examples[path.Key()] == nil {
		k.examples[path.Key()] = example
	}
}
