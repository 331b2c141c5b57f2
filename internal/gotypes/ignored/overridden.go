package ignored

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/crdschema/meaning"
	"github.com/cozystack/crdgate/internal/gotypes"
)

// effective is a marker that controller-gen reads.
type effective struct {
	parsed
	comment *ast.Comment
}

func (c *checker) effectiveOn(s site) (all []effective) {
	if !s.owner.IsOwn {
		return nil
	}
	for _, marker := range c.CommentsOf(s.owner.Package).On(s.node()) {
		if read, isRead := parse(c.Registry, marker.Text, targetOf(s.node())); isRead {
			all = append(all, effective{read, marker.Comment})
		}
	}
	return all
}

func valuesOf(all []effective, isLeftOut func(effective) bool) ctmarkers.MarkerValues {
	values := ctmarkers.MarkerValues{}
	for _, marker := range all {
		if !isLeftOut(marker) {
			values[marker.definition.Name] = append(values[marker.definition.Name], marker.value)
		}
	}
	return values
}

// setting names what a marker sets, or is "" for one that adds to the others of its name.
func (m parsed) setting() string {
	switch value := m.value.(type) {
	case crdmarkers.XValidation, crdmarkers.ListMapKey, crdmarkers.ExactlyOneOf, crdmarkers.AtMostOneOf, crdmarkers.AtLeastOneOf:
		return ""
	case crdmarkers.Default:
		return "default"
	case crdmarkers.KubernetesDefault:
		// controller-gen takes nothing from one that names a constant.
		if value.Value == nil {
			return ""
		}
		return "default"
	}
	_, isForSchemas := m.value.(crd.SchemaMarker)
	switch {
	case isAboutPresence(m):
		return "presence"
	case !isForSchemas:
		return ""
	}
	return fmt.Sprintf("%T %t", m.value, strings.HasPrefix(m.definition.Name, crdmarkers.ValidationItemsPrefix))
}

// saysTheSame is for two markers of one setting.
func (m parsed) saysTheSame(other parsed) bool {
	if isAboutPresence(m) {
		isOptional := func(m parsed) bool { return strings.HasSuffix(strings.ToLower(m.definition.Name), "optional") }
		return isOptional(m) == isOptional(other)
	}
	return reflect.DeepEqual(m.value, other.value)
}

// checkRepeats reports a marker that does nothing, and would do something without another one beside it.
func (c *checker) checkRepeats(s site) {
	all := c.effectiveOn(s)
	for _, marker := range all {
		setting := marker.setting()
		isTwin := func(other effective) bool { return other.setting() == setting && other.saysTheSame(marker.parsed) }
		isRival := func(other effective) bool { return other.setting() == setting && !isTwin(other) }
		rival := slices.IndexFunc(all, isRival)
		if setting == "" || rival < 0 || c.effectOfMarkers(s, valuesOf(all, isRival)) != changesOutput {
			continue
		}
		message := fmt.Sprintf("controller-gen ignores %s, because %s overrides it", shown(marker.text), shown(all[rival].text))
		c.report(marker.comment, s, marker.text, message, fmt.Sprintf("keep only one of the two on %s", s))
	}
	if s.field == nil {
		c.checkAlias(s, all)
	}
}

// checkAlias takes the markers of an alias of a named type, past which controller-gen goes straight to that type.
func (c *checker) checkAlias(s site, all []effective) {
	if !s.owner.Object.IsAlias() || gotypes.NameOf(s.owner.Object.Type()) == "" || c.Release < gotypes.TextMarshalersSince {
		return
	}
	for _, marker := range all {
		onField, isForFields := parse(c.Registry, marker.text, ctmarkers.DescribesField)
		if !isForFields {
			continue
		}
		if home, outcome := c.tryOnUses(s.owner, onField); outcome == changesOutput {
			message := fmt.Sprintf("controller-gen ignores %s, because %s is an alias", shown(marker.text), s)
			c.report(marker.comment, home, marker.text, message, fmt.Sprintf("write this directly above %s: // %s", home, marker.text))
		}
	}
}

// checkEnumOfField reports a field's enum that its type's takes the place of.
func (c *checker) checkEnumOfField(field *gotypes.Field) {
	const name = "kubebuilder:validation:Enum"
	if c.Release < gotypes.TypeEnumWinsSince || field.Markers.Get(name) == nil || field.IsInline {
		return
	}
	s := site{owner: field.Owner, field: field}
	actual := c.schemaWith(s, field.Markers)
	for _, marker := range slices.Backward(c.effectiveOn(s)) {
		enum, isEnum := marker.value.(crdmarkers.Enum)
		var wanted crdschema.Schema
		if !isEnum || marker.definition.Name != name || actual == nil || enum.ApplyToSchema(nil, &wanted) != nil {
			continue
		}
		if !meaning.Same(&wanted, &crdschema.Schema{Enum: actual.Properties[field.Property].Enum}) {
			message := fmt.Sprintf("controller-gen ignores %s, because the enum of the type %s overrides it",
				shown(marker.text), types.ExprString(field.RawField.Type))
			hint := "give the field a type of its own, or narrow it with +kubebuilder:validation:XValidation:rule=\"self in [...]\""
			c.report(marker.comment, s, marker.text, message, hint)
		}
		return
	}
}
