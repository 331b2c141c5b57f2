package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// checkEnum reports values that can never match, because they are not of the field's type.
func checkEnum(l linter, node schemaNode) {
	if len(node.Enum) == 0 || node.typed == nil {
		return
	}
	enum := node.path.Key("enum")
	values, _ := l.pass.get(enum).([]any)
	if checkEnumOfList(l, node, values) {
		return
	}
	var retyped []string
	var first manifest.Path
	for i, value := range values {
		if value == nil || crdschema.Fits(value, node.typed) {
			continue
		}
		written, unquoted := l.pass.object.Unquoted(l.pass.written(enum.Index(i)))
		switch wantsText := crdschema.Fits("", node.typed); {
		case unquoted && wantsText && written != manifest.Describe(value):
			retyped = append(retyped, written)
			if first == nil {
				first = enum.Index(i)
			}
		case unquoted && wantsText:
			message := fmt.Sprintf("enum value %s is not a string, so it never matches", written)
			l.flag(enum.Index(i), message, quoteHint(written, value)).inGo(fmt.Sprintf("in the marker, quote it: %q", written))
		default:
			typeName := crdschema.TypeName(node.typed)
			message := fmt.Sprintf("enum value %s is not of type %s, so it never matches", l.pass.describe(enum.Index(i)), typeName)
			l.flag(enum.Index(i), message, "correct the value or the type")
		}
	}
	if first != nil {
		words := strings.Join(retyped, ", ")
		message := fmt.Sprintf("kubectl does not read unquoted %s as text, so the enum is stored with other values", words)
		l.pass.report(retypedRule, first, message, `write "`+strings.Join(retyped, `", "`)+`" in quotes`)
	}
}

// checkEnumOfList reports, as one finding, an enum that stands on a list and is meant for its items.
func checkEnumOfList(l linter, node schemaNode, values []any) (isSo bool) {
	items := crdschema.Items(node.typed)
	isForList := func(value any) bool {
		return value == nil || crdschema.Fits(value, node.typed) || !crdschema.Fits(value, items)
	}
	if items == nil || len(values) == 0 || slices.ContainsFunc(values, isForList) {
		return false
	}
	const message = "this enum is on the list and not on its items, so every list is refused"
	l.flag(node.path.Key("enum").Index(0), message, `move "enum" under "items"`).
		inGo("write +kubebuilder:validation:items:Enum=" + suggest.MarkerList(values))
	return true
}

// Where a schema has no type, nothing refuses a word that became a boolean.
var retypedValueLint = lint{
	rule:  retypedRule,
	warns: true,
	schema: func(l linter, node schemaNode) {
		if node.typed == nil || node.Default == nil && len(node.Enum) == 0 {
			return
		}
		checkUntypedBooleans(l, node.path.Key("default"), node.typed)
		for i := range node.Enum {
			if crdschema.TypeName(node.typed) == crdschema.AnyType {
				checkUntypedBooleans(l, node.path.Key("enum").Index(i), nil)
			}
		}
	},
}

func checkUntypedBooleans(l linter, path manifest.Path, schema *crdschema.Schema) {
	if schema == nil {
		schema = &crdschema.Schema{}
	}
	switch value := l.pass.get(path).(type) {
	case map[string]any:
		for key := range value {
			checkUntypedBooleans(l, path.Key(key), cmp.Or(crdschema.Property(schema, key), crdschema.Values(schema)))
		}
	case []any:
		for i := range value {
			checkUntypedBooleans(l, path.Index(i), crdschema.Items(schema))
		}
	case bool:
		if crdschema.TypeName(schema) != crdschema.AnyType {
			return
		}
		if written, _ := l.pass.object.Unquoted(l.pass.written(path)); !strings.EqualFold(written, fmt.Sprint(value)) {
			message := fmt.Sprintf("kubectl reads the unquoted %s as %s", written, describeRead(value))
			l.flag(path, message, fmt.Sprintf("write %q for the text, or %v for the boolean", written, value), "value", written)
		}
	}
}

// The server validates no default beneath additionalProperties.
var invalidMapDefaultLint = lint{
	rule:  InvalidDefault,
	warns: true,
	schema: func(l linter, node schemaNode) {
		if node.Default == nil || !node.underMap || node.typed != node.Schema || l.pass.refused {
			return
		}
		path := node.path.Key("default")
		var located []serverError
		for _, err := range apiserver.CheckAppliedDefault(node.Schema, l.pass.options.Version) {
			within := manifest.ParseFieldPath(strings.TrimPrefix(err.Field, "default"), l.pass.get(path))
			located = append(located, serverError{err, slices.Concat(path, within)})
		}
		if len(located) == 0 {
			return
		}
		sortErrors(located)
		first := located[0]
		message := fmt.Sprintf("the CRD is stored, but objects that need the default of %s are refused: %s",
			fieldOf(path), ErrorBody(first.Error))
		l.flag(first.path, message, l.pass.valueHint(first), l.pass.errorCause(first))
	},
}
