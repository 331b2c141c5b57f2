// Package migrate moves x-cozystack-options keys out of CRD schemas, into annotations.
package migrate

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/manifest/edit"
	"github.com/cozystack/crdgate/markers/options"
)

// Move is one key that became part of an annotation.
type Move struct {
	CRD    string
	Path   options.Path
	Source string
}

// File returns a file's new content. If any key cannot be moved without loss, it returns one error for each.
func File(name string, data []byte, format options.Format) ([]byte, []Move, error) {
	text, err := manifest.NewFile(name, data)
	if err != nil {
		return nil, nil, err
	}
	file := edit.Open(text, data)
	var moves []Move
	var refusals []error
	for _, object := range file.Objects {
		if object.IsCRD() {
			m := migration{file: file, object: object, format: format}
			moved, err := m.run()
			moves = append(moves, moved...)
			refusals = append(append(refusals, m.refusals...), err)
		}
	}
	if err := errors.Join(refusals...); err != nil {
		return nil, nil, err
	}
	edited, err := file.Bytes()
	return edited, moves, err
}

// IsDue reports whether a CRD has a key to move.
func IsDue(crd *manifest.Object) bool {
	keywords, _ := findKeywords(crd) // Only a broken build lacks the typed patch, and then every command says so.
	return len(keywords) > 0
}

type migration struct {
	file     *edit.File
	object   *manifest.Object
	format   options.Format
	crd      *apiextensionsv1.CustomResourceDefinition
	refusals []error
}

// key is one x-cozystack-options that the annotations can hold.
type key struct {
	field   options.Field
	at      manifest.Path
	version int
}

func (m *migration) refuse(at manifest.Path, cause error) {
	place := m.object.Finding(finding.Rule{}, at, "", "")
	m.refusals = append(m.refusals, fmt.Errorf("%s:%d:%d: %w", place.File, place.Line, place.Column, cause))
}

func (m *migration) run() (moves []Move, err error) {
	written, err := findKeywords(m.object)
	if len(written) == 0 {
		return nil, err
	}
	m.crd, err = decode.Defaulted(m.object)
	if err != nil {
		return nil, err
	}
	var keys []key
	for _, at := range written {
		if k, err := m.readKey(at); err != nil {
			m.refuse(at, err)
		} else {
			keys = append(keys, k)
		}
	}
	fields, err := options.Parse(m.crd.Annotations)
	if err != nil {
		m.refuse(manifest.Keys("metadata", "annotations"), err)
	}
	storage, _ := crdschema.Storage(m.crd)
	for _, inStorage := range []bool{true, false} {
		for _, k := range keys {
			if inStorage != (k.version == storage) {
				continue
			}
			switch i := slices.IndexFunc(fields, func(f options.Field) bool { return slices.Equal(f.Path, k.field.Path) }); {
			case i >= 0 && fields[i].Source != k.field.Source:
				m.refuse(k.at, fmt.Errorf("%s has the source %q here, but %q in the annotations or the storage version",
					k.field.Path, k.field.Source, fields[i].Source))
			case i < 0 && !inStorage:
				m.refuse(k.at, fmt.Errorf("%s is a dropdown only outside the storage version, which annotations cannot say",
					k.field.Path))
			case i < 0:
				fields = append(fields, k.field)
			}
			m.file.Remove(m.object, k.at)
			moves = append(moves, Move{CRD: m.crd.Name, Path: k.field.Path, Source: k.field.Source})
		}
	}
	if len(m.refusals) > 0 || len(keys) == 0 {
		return nil, nil
	}
	annotations, err := options.Annotations(fields, m.format)
	if err != nil {
		m.refuse(manifest.Keys("metadata", "annotations"), err)
	}
	// Annotations in the other form stay, since something may read them.
	m.file.Annotate(m.object, annotations, func(string) bool { return false })
	return moves, nil
}

// findKeys finds the name wherever it is a map key, as a keyword or not.
func findKeys(value any, path manifest.Path) (found []manifest.Path) {
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			if name == options.SchemaKey {
				found = append(found, path.Key(name))
			}
			found = append(found, findKeys(child, path.Key(name))...)
		}
	case []any:
		for i, child := range value {
			found = append(found, findKeys(child, path.Index(i))...)
		}
	}
	return found
}

// findKeywords asks the typed patch where the name is a keyword, and not a property's name or data.
func findKeywords(crd *manifest.Object) (keywords []manifest.Path, err error) {
	candidates := findKeys(crd.Value["spec"], manifest.Keys("spec"))
	if len(candidates) == 0 {
		return nil, nil
	}
	patchType, err := typedpatch.ForCRD()
	if err != nil {
		return nil, err
	}
	for _, fault := range patchType.Check(crd.Value) {
		for _, at := range candidates {
			if at.Within(fault.Path) && (fault.Kind == typedpatch.Undeclared || fault.Kind == typedpatch.Dropped) {
				keywords = append(keywords, at)
			}
		}
	}
	return keywords, nil
}

func (m *migration) readKey(at manifest.Path) (key, error) {
	value, _ := at.Get(m.object.Value)
	entries, _ := value.(map[string]any)
	source, isString := entries["source"].(string)
	if !isString || len(entries) != 1 {
		return key{}, fmt.Errorf("an annotation holds only {source: NAME}, and this is %s", manifest.Describe(value))
	}
	root := len(manifest.SchemaPath(0))
	if len(at) <= root || !at.Within(manifest.SchemaPath(at[2].Index)) {
		return key{}, errors.New("this key is not in a version's schema")
	}
	k := key{field: options.Field{Source: source}, at: at, version: at[2].Index}
	for steps := at.Parent()[root:]; len(steps) > 0; steps = steps[1:] {
		switch keyword := steps[0].Key; {
		case keyword == "items":
			k.field.Path = append(k.field.Path, options.Step{Kind: options.Items})
		case keyword == "additionalProperties":
			k.field.Path = append(k.field.Path, options.Step{Kind: options.Values})
		case keyword == "properties" && len(steps) > 1:
			steps = steps[1:]
			k.field.Path = append(k.field.Path, options.Step{Name: steps[0].Key})
		default:
			return key{}, fmt.Errorf("a path in an annotation cannot lead through %q", keyword)
		}
	}
	if err := options.Resolve(crdschema.Of(m.crd.Spec.Versions[k.version]), k.field.Path); err != nil {
		return key{}, fmt.Errorf("an annotation names only strings: %w", err)
	}
	_, err := options.Annotations([]options.Field{k.field}, m.format)
	return k, err
}
