package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// DecodeObjects is Decode for a document that should hold objects. It also refuses what parses, but would lose some.
func (d *Document) DecodeObjects() (*Decoded, *Error) {
	decoded, err := d.Decode()
	if err == nil {
		err = decoded.CheckShape()
	}
	if err != nil {
		return nil, err
	}
	return decoded, nil
}

// CheckShape says why Objects would not return all the objects that are written in the document, if it would not.
func (d *Decoded) CheckShape() *Error {
	if err := d.checkSeparation(); err != nil {
		return err
	}
	if holdsObjects(d.Value) {
		return d.shapeError(nil, "kubectl does not read a bare list of objects",
			"put it under items in an object with apiVersion: v1 and kind: List, or separate the objects with ---")
	}
	return d.checkList(nil, d.Value)
}

// checkSeparation finds two objects that are written as one map, of which kubectl sends only the second.
func (d *Decoded) checkSeparation() *Error {
	hasTwoNames := map[string]bool{}
	for _, misreading := range d.misreadings {
		if misreading.Kind == KeyReplaced && misreading.Written == "metadata" {
			hasTwoNames[misreading.Path.Parent().String()] = true
		}
	}
	for _, misreading := range d.misreadings {
		root := misreading.Path.Parent()
		isItem := len(root) == 2 && root[0].Key == "items" && root[1].IsIndex
		if misreading.Written != "kind" || len(root) > 0 && !isItem {
			continue
		}
		if misreading.Kind != KeyReplaced && (misreading.Kind != KeyRepeated || !hasTwoNames[root.String()]) {
			continue
		}
		problem := fmt.Sprintf(`"kind" is written twice; kubectl reads one object, and loses the one with its kind on line %d`,
			misreading.OtherLine)
		remedy := "put a line with --- between the two objects"
		if isItem {
			remedy = "start each object as an item of its own"
		}
		return &Error{Document: d.Document, line: misreading.node.Line, problem: problem, remedy: remedy, rule: DuplicateKeyRule}
	}
	return nil
}

func (d *Decoded) checkList(root Path, value any) *Error {
	entries, _ := value.(map[string]any)
	kind, _ := entries["kind"].(string)
	itemsPath := root.Key("items")
	items, isList := entries["items"].([]any)
	name, _ := Keys("metadata", "name").Get(value)
	switch {
	case kind == "" && holdsObjects(items):
		return d.shapeError(itemsPath, "this list of objects has no kind, so kubectl does not read it",
			"add kind: List; if a command wrote the file, it may have been cut off")
	case !strings.HasSuffix(kind, "List"), kind != "List" && !isList && name != nil:
		return nil // A custom kind may be named like a List.
	case !isList && entries["items"] != nil:
		return d.shapeError(itemsPath, "the items of a List must be a list", `start each item with "- "`)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if key != "items" && holdsObjects(entries[key]) {
			return d.shapeError(root.Key(key), "kubectl reads only the objects under a List's items", "move these under items")
		}
	}
	for i, item := range items {
		if _, isMap := item.(map[string]any); !isMap && item != nil {
			return d.shapeError(itemsPath.Index(i), "an item of a List must be an object", "remove it, or correct its indentation")
		}
		if err := d.checkList(itemsPath.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

// holdsObjects reports whether a value is a list with a whole object in it. A mere reference to one has no metadata.
func holdsObjects(value any) bool {
	items, _ := value.([]any)
	return slices.ContainsFunc(items, func(item any) bool {
		entries, _ := item.(map[string]any)
		return entries["kind"] != nil && entries["apiVersion"] != nil && (entries["metadata"] != nil || entries["spec"] != nil)
	})
}

func (d *Decoded) shapeError(path Path, problem, remedy string) *Error {
	entry, _ := d.Find(path)
	line := entry.Value.Line
	if entry.Key != nil {
		line = entry.Key.Line
	}
	return &Error{Document: d.Document, line: line, problem: problem, remedy: remedy, rule: SyntaxRule}
}

var (
	apiVersionKey = regexp.MustCompile(`(?m)(?:^[\s\x{a0}-]*|[{,]\s*)["']?apiVersion["']?[\s\x{a0}]*:`)
	kindKey       = regexp.MustCompile(`(?m)(?:^[\s\x{a0}-]*|[{,]\s*)["']?kind["']?[\s\x{a0}]*:`)
)

// IsInObject reports whether the document that cannot be read is meant as a Kubernetes object.
func (e *Error) IsInObject() bool {
	return apiVersionKey.MatchString(e.Document.Text) && kindKey.MatchString(e.Document.Text)
}
