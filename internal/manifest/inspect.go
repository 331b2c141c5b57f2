package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// MisreadingKind is a way in which kubectl reads something else than was written.
type MisreadingKind int

// The kinds of misreading.
const (
	// KeyReplaced: a key is written twice with different values, and the last wins.
	KeyReplaced MisreadingKind = iota
	// KeyRepeated: a key is written twice with the same value.
	KeyRepeated
	// KeyRetyped: a key such as y or 1.0 is read as a boolean or number, and so renamed.
	KeyRetyped
	// KeyMergedOver: a later << overrides the key.
	KeyMergedOver
	// BytesLost: a string holds bytes that are not UTF-8.
	BytesLost
	// TagDropped: a value starts with !, and so its first word is read as a tag.
	TagDropped
)

// Misreading is one place where that happens.
type Misreading struct {
	Kind MisreadingKind
	// Path is where the value ends up.
	Path Path
	// Written is the key, or the tag, as the file has it.
	Written string
	// OtherLine is the line of the first occurrence, or of the <<.
	OtherLine int
	node      *yaml.Node
}

// extent is how large a node is once its aliases are expanded.
type extent struct{ values, bytes, depth int }

type inspection struct {
	document *Decoded
	anchors  map[*yaml.Node]extent
	aliased  extent
	path     Path
}

// inspect enforces the limits and collects the misreadings.
func (d *Decoded) inspect() *Error {
	tree, err := d.Tree()
	if err != nil {
		return err
	}
	d.misreadingsByItem = map[int][]Misreading{}
	_, err = (&inspection{document: d, anchors: map[*yaml.Node]extent{}}).visit(tree, 0)
	return err
}

func (in *inspection) visit(node *yaml.Node, depth int) (extent, *Error) {
	size := extent{values: 1, bytes: len(node.Value)}
	switch node.Kind {
	case yaml.AliasNode:
		return in.expand(node, depth)
	case yaml.ScalarNode:
		if in.document.File.lostBytes && strings.Contains(node.Value, replacementCharacter) {
			in.record(Misreading{Kind: BytesLost, Path: slices.Clone(in.path), node: node})
		}
		if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
			in.record(Misreading{Kind: TagDropped, Path: slices.Clone(in.path), Written: node.Tag, node: node})
		}
		if node.Tag == "!!float" && strings.ContainsAny(node.Value, "nN") {
			return size, in.document.syntaxError(node.Line, node.Value+" is not a number that JSON has; quote it")
		}
	default:
		if depth >= maxDepth {
			return size, in.document.depthError(node.Line)
		}
	}
	for i, child := range node.Content {
		step := Step{Index: i, IsIndex: true}
		if node.Kind == yaml.MappingNode {
			step = Step{Key: KeyName(node.Content[i&^1])}
		}
		in.path = append(in.path, step)
		childSize, err := in.visit(child, depth+1)
		if err != nil {
			return size, err
		}
		in.path = in.path[:len(in.path)-1]
		size = extent{size.values + childSize.values, size.bytes + childSize.bytes, max(size.depth, childSize.depth+1)}
	}
	if node.Anchor != "" {
		in.anchors[node] = size
	}
	if node.Kind == yaml.MappingNode {
		return size, in.checkKeys(node)
	}
	return size, nil
}

func (in *inspection) expand(alias *yaml.Node, depth int) (extent, *Error) {
	size, complete := in.anchors[alias.Alias]
	in.aliased.values += size.values
	in.aliased.bytes += size.bytes
	switch {
	case !complete:
		return size, in.document.syntaxError(alias.Line, fmt.Sprintf("anchor %q contains itself", alias.Value))
	case depth+size.depth > maxDepth:
		return size, in.document.depthError(alias.Line)
	case in.aliased.values > maxAliasedValues || in.aliased.bytes > maxAliasedBytes:
		return size, in.document.limitError(alias.Line, "aliases",
			fmt.Sprintf("aliases expand past the limit of %d values or %d MiB", maxAliasedValues, maxAliasedBytes>>20))
	}
	return size, nil
}

func (in *inspection) record(misreading Misreading) {
	d := in.document
	d.misreadings = append(d.misreadings, misreading)
	if item, isInItem := listItemOf(misreading.Path); isInItem {
		d.misreadingsByItem[item] = append(d.misreadingsByItem[item], misreading)
	}
}

func listItemOf(path Path) (index int, isInItem bool) {
	if len(path) < 2 || path[0].Key != "items" || !path[1].IsIndex {
		return 0, false
	}
	return path[1].Index, true
}

// misreadingsNear includes all that are beneath a path. It spares each item of a long List a look at those of the others.
func (d *Decoded) misreadingsNear(path Path) []Misreading {
	if item, isInItem := listItemOf(path); isInItem {
		return d.misreadingsByItem[item]
	}
	return d.misreadings
}

func (in *inspection) checkKeys(mapping *yaml.Node) *Error {
	earlier := make(map[string]Entry, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if isMerge(key) {
			in.checkMerge(key, value, earlier)
			continue
		}
		if target := resolve(key); target.Kind != yaml.ScalarNode || target.Tag == "!!null" {
			return in.document.syntaxError(key.Line, "a key must be a string, not a map, a list or null")
		}
		name := KeyName(key)
		misreading := Misreading{Written: resolve(key).Value, node: key}
		first, repeated := earlier[name]
		earlier[name] = Entry{Key: key, Value: value}
		switch {
		case name != misreading.Written:
			misreading.Kind = KeyRetyped
		case !repeated || resolve(first.Key).Value != name:
			continue
		case sameValue(first.Value, value):
			misreading.Kind = KeyRepeated
			misreading.OtherLine = in.document.fileLine(first.Key)
		default:
			misreading.Kind = KeyReplaced
			misreading.OtherLine = in.document.fileLine(first.Key)
		}
		misreading.Path = in.path.Key(name)
		in.record(misreading)
	}
	return nil
}

func (in *inspection) checkMerge(key, value *yaml.Node, earlier map[string]Entry) {
	if len(earlier) == 0 {
		return
	}
	for name, merged := range mergedEntries(value) {
		if first, written := earlier[name]; written && !sameValue(first.Value, merged.Value) {
			mergeLine := in.document.fileLine(key)
			in.record(Misreading{Kind: KeyMergedOver, Path: in.path.Key(name), Written: name, OtherLine: mergeLine, node: first.Key})
		}
	}
}

func sameValue(a, b *yaml.Node) bool {
	var first, second any
	return a.Decode(&first) == nil && b.Decode(&second) == nil && reflect.DeepEqual(first, second)
}

// KeyName returns the key that kubectl sends for a key node.
func KeyName(key *yaml.Node) string {
	key = resolve(key)
	// yaml.v3 tags the YAML 1.1 booleans as strings; none is longer than "yes".
	mayBeRetyped := key.Tag != "!!str" || len(key.Value) <= 3 && strings.ContainsAny(key.Value, "yYnNoO")
	if key.Kind == yaml.ScalarNode && key.Style == 0 && mayBeRetyped {
		var entry map[string]any
		if utilyaml.Unmarshal([]byte(key.Value+": 0"), &entry) == nil {
			for name := range entry {
				return name
			}
		}
	}
	return key.Value
}
