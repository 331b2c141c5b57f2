// Package edit changes single keys of a YAML or JSON file, and no other byte.
//
// It splices text at the positions that the parser gives, then decodes the result, and refuses
// unless that is exactly the value that was asked for.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
)

// File collects the changes to one file.
type File struct {
	// Objects are the file's objects, and Unreadable its documents that do not parse.
	Objects    []*manifest.Object
	Unreadable []*manifest.Error

	data    []byte
	text    *manifest.File
	changes map[*manifest.Decoded][]change
}

// change sets the key at a path from the document's root to a text or a map of texts, or removes it.
type change struct {
	path    manifest.Path
	remove  bool
	text    string
	entries map[string]string
}

// Open starts editing a file, given its text and the bytes that it was read from.
func Open(text *manifest.File, data []byte) *File {
	file := &File{data: data, text: text, changes: map[*manifest.Decoded][]change{}}
	file.Objects, file.Unreadable = text.Objects()
	return file
}

func (f *File) add(object *manifest.Object, c change) {
	c.path = slices.Concat(object.Root, c.path)
	f.changes[object.Document] = append(f.changes[object.Document], c)
}

// Remove takes a key out of one of the file's objects.
func (f *File) Remove(object *manifest.Object, path manifest.Path) {
	f.add(object, change{path: path, remove: true})
}

// Annotate sets annotations on one of the file's objects, and removes the others for which stale is true.
func (f *File) Annotate(object *manifest.Object, wanted map[string]string, stale func(key string) bool) {
	path := manifest.Keys("metadata", "annotations")
	written, _ := path.Get(object.Value)
	current, _ := written.(map[string]any)
	var removed []string
	for key := range current {
		if _, kept := wanted[key]; !kept && stale(key) {
			removed = append(removed, key)
		}
	}
	switch {
	case written == nil && len(wanted) > 0:
		f.add(object, change{path: path, entries: wanted})
	case len(removed) > 0 && len(removed) == len(current) && len(wanted) == 0:
		f.Remove(object, path)
	default:
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			if current[key] != wanted[key] {
				f.add(object, change{path: path.Key(key), text: wanted[key]})
			}
		}
		for _, key := range removed {
			f.Remove(object, path.Key(key))
		}
	}
}

// Changed reports whether anything has been asked for that the file does not have already.
func (f *File) Changed() bool {
	return len(f.changes) > 0
}

// Bytes returns the file with the changes made.
func (f *File) Bytes() ([]byte, error) {
	if !f.Changed() {
		return f.data, nil
	}
	unsafe := func(cause error) error { return fmt.Errorf("%s cannot be edited safely: %w", f.text.Name, cause) }
	byteOrderMark, isUTF8 := bytes.CutSuffix(f.data, []byte(f.text.Text))
	if !isUTF8 {
		return nil, unsafe(errors.New("it is not UTF-8; save it as that first"))
	}
	if len(f.Unreadable) > 0 {
		return nil, unsafe(f.Unreadable[0])
	}
	var splices []splice
	byOffset := func(a, b *manifest.Decoded) int { return cmp.Compare(a.Offset, b.Offset) }
	for _, document := range slices.SortedFunc(maps.Keys(f.changes), byOffset) {
		edited, err := editDocument(document, f.changes[document])
		if err != nil {
			return nil, unsafe(err)
		}
		splices = append(splices, splice{document.Offset, document.Offset + len(document.Text), edited})
	}
	text, _ := apply(f.text.Text, splices) // Documents do not overlap.
	return append(slices.Clone(byteOrderMark), text...), nil
}

var errShared = errors.New("the change would alter other values too; it is probably shared through an anchor or written twice")

func editDocument(document *manifest.Decoded, changes []change) (string, error) {
	expected := runtime.DeepCopyJSONValue(document.Value)
	for _, c := range changes {
		c.applyTo(expected)
	}
	for len(changes) > 0 {
		splices, postponed, err := plan(document, changes)
		if err != nil {
			return "", err
		}
		text, disjoint := apply(document.Text, splices)
		edited, decodeErr := document.WithText(text).Decode()
		if !disjoint || decodeErr != nil {
			return "", errors.New("its layout is too unusual around the keys to change")
		}
		document = edited
		changes = postponed
	}
	document.Objects() // Completes the items of a typed list, as it did for the original.
	if !reflect.DeepEqual(document.Value, expected) {
		return "", errShared
	}
	return document.Text, nil
}

func (c change) applyTo(root any) {
	switch {
	case c.remove:
		c.path.Delete(root)
	case c.entries != nil:
		entries := map[string]any{}
		for key, text := range c.entries {
			entries[key] = text
		}
		c.path.Set(root, entries)
	default:
		c.path.Set(root, c.text)
	}
}

// splice replaces text[start:end].
type splice struct {
	start, end int
	text       string
}

func apply(text string, splices []splice) (edited string, disjoint bool) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var out strings.Builder
	done := 0
	// An anchored key is asked for once for each alias.
	for _, s := range slices.Compact(splices) {
		if s.start < done || s.end < s.start {
			return "", false
		}
		out.WriteString(text[done:s.start] + s.text)
		done = s.end
	}
	return out.String() + text[done:], true
}
