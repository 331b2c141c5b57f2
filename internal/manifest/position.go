package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest/blockyaml"
)

// Entry is a key with its value, or a list item with no key.
type Entry struct {
	Key, Value *yaml.Node
	// Parent is the collection in which the entry is written.
	Parent *yaml.Node
}

// Find follows a path through aliases and merges to where its value is written.
// If the path does not exist, it returns the deepest entry on the way, and false.
func (d *Decoded) Find(path Path) (Entry, bool) {
	tree, err := d.Tree()
	if err != nil {
		return Entry{Value: &yaml.Node{Line: 1, Column: 1}}, false
	}
	entry := Entry{Value: tree}
	for _, step := range path {
		child, found := d.childEntry(resolve(entry.Value), step)
		if !found {
			return entry, false
		}
		entry = child
	}
	return entry, true
}

func (d *Decoded) childEntry(parent *yaml.Node, step Step) (entry Entry, found bool) {
	if parent.Kind == yaml.SequenceNode && step.IsIndex && step.Index < len(parent.Content) {
		return Entry{Value: parent.Content[step.Index], Parent: parent}, true
	}
	if parent.Kind != yaml.MappingNode || step.IsIndex {
		return entry, false
	}
	entries, indexed := d.entries.Load(parent)
	if !indexed {
		entries, _ = d.entries.LoadOrStore(parent, mergedEntries(parent))
	}
	entry, found = entries.(map[string]Entry)[step.Key]
	return entry, found
}

// mergedEntries returns the entries of a map, or of the value of a <<. As in kubectl, whatever
// comes last in a map wins, a << included.
func mergedEntries(source *yaml.Node) map[string]Entry {
	entries := map[string]Entry{}
	source = resolve(source)
	if source.Kind == yaml.SequenceNode {
		for _, item := range slices.Backward(source.Content) {
			maps.Copy(entries, mergedEntries(item))
		}
		return entries
	}
	for pair := range slices.Chunk(source.Content, 2) {
		if isMerge(pair[0]) {
			maps.Copy(entries, mergedEntries(pair[1]))
		} else {
			entries[KeyName(pair[0])] = Entry{Key: pair[0], Value: pair[1], Parent: source}
		}
	}
	return entries
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isMerge(key *yaml.Node) bool {
	return key.Tag == "!!merge"
}

// lineStart is the start of a line as the YAML parser counts them. An editor counts fewer:
// it does not break at U+2028 and the like.
type lineStart struct {
	offset int
	// fileLine and fileLineOffset are those of the line as an editor shows it.
	fileLine, fileLineOffset int
}

// lineStarts returns the first count lines, or fewer.
func (d *Document) lineStarts(count int) []lineStart {
	current := lineStart{fileLine: d.line}
	starts := []lineStart{current}
	for i, r := range d.Text {
		if len(starts) >= count {
			break
		}
		if r != '\n' && (d.isJSON || r != '\r' && r != '\u0085' && r != '\u2028' && r != '\u2029') {
			continue
		}
		current.offset = i + utf8.RuneLen(r)
		if current.offset == len(d.Text) || r == '\r' && d.Text[current.offset] == '\n' {
			continue
		}
		if r == '\n' || r == '\r' {
			current.fileLine, current.fileLineOffset = current.fileLine+1, current.offset
		}
		starts = append(starts, current)
	}
	return starts
}

func (d *Decoded) lineOf(node *yaml.Node) lineStart {
	starts := d.lines()
	return starts[max(min(node.Line, len(starts)), 1)-1]
}

func (d *Decoded) fileLine(node *yaml.Node) int {
	return d.lineOf(node).fileLine
}

// OffsetOf returns where a node starts in the document's text.
func (d *Decoded) OffsetOf(node *yaml.Node) int {
	runes := d.runes()
	return min(runes.bytesOf(runes.runesIn(d.lineOf(node).offset)+node.Column-1), len(d.Text))
}

// placeAtPath places a finding at the key that a path ends in, or at the nearest one that is written.
func (d *Decoded) placeAtPath(found *finding.Finding, path Path) {
	key := d.indexedKey(path)
	if key == nil {
		entry, _ := d.Find(path)
		d.placeAt(found, cmp.Or(entry.Key, entry.Value))
		return
	}
	line := lineStart{fileLine: d.line + key.Line, fileLineOffset: key.Offset - key.Column}
	d.place(found, line, key.Offset, key.Length)
	found.Column = 1 + key.Column
}

// indexedKey spares parsing a large CRD again for one line. It returns nil if only the parser can tell the place.
func (d *Decoded) indexedKey(path Path) *blockyaml.Key {
	if !d.plain {
		return nil
	}
	node := d.index()
	for _, step := range path {
		value := node.Value()
		if value.IsFlow {
			return nil
		}
		child := indexedChild(value, step)
		if child == nil {
			break
		}
		node = child
	}
	if node.Key == nil && node.Value().First != nil {
		node = node.Value().First
	}
	return node.Key
}

func indexedChild(parent blockyaml.Value, step Step) *blockyaml.Node {
	switch {
	case !step.IsIndex:
		return parent.Entries[step.Key]
	case step.Index < len(parent.Items):
		return parent.Items[step.Index]
	}
	return nil
}

func (d *Decoded) placeAt(found *finding.Finding, node *yaml.Node) {
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
		node = node.Content[0]
	}
	length := max(len(node.Value), 1)
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		length += len(`""`)
	}
	line := d.lineOf(node)
	offset := d.OffsetOf(node)
	d.place(found, line, offset, length)
	found.Column = 1 + d.runes().runesIn(offset) - d.runes().runesIn(line.fileLineOffset)
}

// excerptReach bounds an excerpt on each side, because minified JSON is one long line.
const excerptReach = 120

// place sets all but the column.
func (d *Document) place(found *finding.Finding, line lineStart, offset, length int) {
	before, rest := d.Text[line.fileLineOffset:offset], d.Text[offset:]
	found.Line = line.fileLine
	found.Rendered = d.File.Rendered
	found.Revision = d.File.Revision
	if len(before) > 2*excerptReach {
		before = "..." + before[len(before)-excerptReach/2:]
	}
	if len(rest) > excerptReach {
		rest = rest[:excerptReach] + "..."
	}
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	length = min(length, len(rest))
	// A copy, so that a finding does not keep the whole file in memory.
	own := func(text string) string { return strings.Clone(strings.ToValidUTF8(text, "")) }
	found.Excerpt = finding.Excerpt{Before: own(before), Marked: own(rest[:length]), After: own(rest[length:])}
}

// InFlow reports whether an entry is written inside { } or [ ].
func InFlow(entry Entry) bool {
	return entry.Parent != nil && entry.Parent.Style&yaml.FlowStyle != 0
}
