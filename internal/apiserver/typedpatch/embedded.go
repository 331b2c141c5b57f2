package typedpatch

import (
	"k8s.io/apimachinery/pkg/util/json"
	mergeschema "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// These types mirror those of structured-merge-diff, which only a YAML parser can fill. The embedded
// definitions are JSON too, and are read several times faster that way.
type (
	embeddedType struct {
		Name string `json:"name"`
		embeddedAtom
	}
	embeddedReference struct {
		NamedType           *string                          `json:"namedType"`
		ElementRelationship *mergeschema.ElementRelationship `json:"elementRelationship"`
		embeddedAtom
	}
	embeddedAtom struct {
		Scalar *mergeschema.Scalar `json:"scalar"`
		List   *embeddedCollection `json:"list"`
		Map    *embeddedCollection `json:"map"`
	}
	embeddedCollection struct {
		ElementType         embeddedReference               `json:"elementType"`
		ElementRelationship mergeschema.ElementRelationship `json:"elementRelationship"`
		Keys                []string                        `json:"keys"`
		Fields              []embeddedField                 `json:"fields"`
	}
	embeddedField struct {
		Name    string            `json:"name"`
		Type    embeddedReference `json:"type"`
		Default any               `json:"default"`
	}
)

func readEmbedded(line string) (mergeschema.TypeDef, error) {
	var definition embeddedType
	err := json.Unmarshal([]byte(line), &definition)
	return mergeschema.TypeDef{Name: definition.Name, Atom: definition.atom()}, err
}

func (a embeddedAtom) atom() mergeschema.Atom {
	atom := mergeschema.Atom{Scalar: a.Scalar}
	if list := a.List; list != nil {
		atom.List = &mergeschema.List{
			ElementType:         list.ElementType.reference(),
			ElementRelationship: list.ElementRelationship,
			Keys:                list.Keys,
		}
	}
	if entries := a.Map; entries != nil {
		atom.Map = &mergeschema.Map{ElementType: entries.ElementType.reference(), ElementRelationship: entries.ElementRelationship}
		for _, field := range entries.Fields {
			declared := mergeschema.StructField{Name: field.Name, Type: field.Type.reference(), Default: field.Default}
			atom.Fields = append(atom.Fields, declared)
		}
	}
	return atom
}

func (r embeddedReference) reference() mergeschema.TypeRef {
	return mergeschema.TypeRef{NamedType: r.NamedType, Inlined: r.atom(), ElementRelationship: r.ElementRelationship}
}
