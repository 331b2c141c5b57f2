package typedpatch

import (
	"sigs.k8s.io/structured-merge-diff/v4/schema"
	converterschema "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// fromConverter copies a schema from the types of structured-merge-diff v6, which the converter gives, to those of v4.
// Unions are left out, since a typed patch does not look at them.
func fromConverter(converted *converterschema.Schema) *schema.Schema {
	types := &schema.Schema{}
	for _, definition := range converted.Types {
		types.Types = append(types.Types, schema.TypeDef{Name: definition.Name, Atom: atomOf(definition.Atom)})
	}
	return types
}

func atomOf(converted converterschema.Atom) schema.Atom {
	atom := schema.Atom{Scalar: (*schema.Scalar)(converted.Scalar)}
	if list := converted.List; list != nil {
		atom.List = &schema.List{
			ElementType:         referenceOf(list.ElementType),
			ElementRelationship: schema.ElementRelationship(list.ElementRelationship),
			Keys:                list.Keys,
		}
	}
	if entries := converted.Map; entries != nil {
		atom.Map = &schema.Map{
			ElementType:         referenceOf(entries.ElementType),
			ElementRelationship: schema.ElementRelationship(entries.ElementRelationship),
			Fields:              make([]schema.StructField, len(entries.Fields)),
		}
		for i, field := range entries.Fields {
			atom.Fields[i] = schema.StructField{Name: field.Name, Type: referenceOf(field.Type), Default: field.Default}
		}
	}
	return atom
}

func referenceOf(converted converterschema.TypeRef) schema.TypeRef {
	return schema.TypeRef{
		NamedType:           converted.NamedType,
		Inlined:             atomOf(converted.Inlined),
		ElementRelationship: (*schema.ElementRelationship)(converted.ElementRelationship),
	}
}
