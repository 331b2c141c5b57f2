package roundtrip

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
)

// misreadings are for a place that Go reads as something else than the schema says, if at all.
func (v *versionCheck) misreadings(n *node) (all []suspect) {
	if n.Field == nil {
		return nil
	}
	misread := func(why cause, field *gotypes.Field, hint string) *suspect {
		all = append(all, suspect{cause: why, field: field, values: []any{sampled}, harms: undecodable | refused | changed, hint: hint})
		return &all[len(all)-1]
	}
	if !n.Step.IsElement {
		for _, field := range append(slices.Clip(n.Inlined), n.Field) {
			if hint := tagMistake(field); hint != "" {
				misread(misreadTag, field, hint)
			}
		}
		if n.parent.hasTwice(n.Step) {
			misread(misreadTag, n.Field, fmt.Sprintf("give each field its own name; of two called %q, encoding/json reads neither",
				n.Step.Property))
		}
	}
	if embedded := decoderOf(n.parent.Type); embedded != nil && !n.Step.IsElement && !n.isWithin(embedded) {
		hint := fmt.Sprintf("write an UnmarshalJSON for %s; the one that it gets from %s reads no other field",
			n.Field.Owner.Name, types.TypeString(embedded, unqualified))
		misread(ownMarshaller, n.Field, hint).sends = absent
	}
	if n.hasOtherSchema() {
		misread(misreadType, n.Field, "use the type that the schema is made for, or an alias of it; "+
			"a type that is defined as another loses its methods, and a struct gains those of what it embeds")
	}
	if sends, hint := v.bodies.mismatch(n); hint != "" {
		misread(ownMarshaller, n.Field, hint).sends = sends
	}
	return all
}

func unqualified(*types.Package) string { return "" }

// tagMistake returns the hint for a tag that encoding/json reads otherwise than controller-gen, or "".
func tagMistake(field *gotypes.Field) string {
	switch {
	case field.IsInline && field.Name != "":
		return fmt.Sprintf("embed it, as in %s `json:\",inline\"`, or give it a name in its tag; encoding/json has no inline option",
			types.ExprString(field.RawField.Type))
	case field.IsInline && field.Property != "":
		return "write `json:\",inline\"`; with a name in the tag, encoding/json nests it under that"
	case field.Name != "" && !token.IsExported(field.Name):
		return "export the field; encoding/json passes over it"
	case field.HasOption("string"):
		return "remove the tag's string option, or add +kubebuilder:validation:Type=string"
	case strings.ContainsAny(field.Property, "\\\"'`"):
		return "give it a name without quotes or backslashes"
	}
	return ""
}

func (n *node) hasTwice(step finding.SchemaStep) bool {
	if n.repeated == nil {
		n.repeated = map[finding.SchemaStep]int{}
		for _, property := range n.Properties() {
			n.repeated[property.Step]++
		}
	}
	return n.repeated[step] > 1
}

// hasOtherSchema reports whether the schema is that of a known type, or the marshalling is, and not both.
func (n *node) hasOtherSchema() bool {
	var described *knownType
	for _, declaration := range n.Declarations {
		described = cmp.Or(described, knownTypes[gotypes.NameOf(declaration.Object.Type())])
	}
	if marshaller(gotypes.Pointee(n.Type)) == nil {
		return described != nil
	}
	return knownAs(n.Type) != nil && n.Struct() != nil && len(n.schema.Properties) > 0
}
