package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
)

// checkEnum reports values that can never match, because they are not of the field's type.
func checkEnum(l linter, node schemaNode) {
	if len(node.Enum) == 0 || node.typed == nil {
		return
	}
	enum := node.path.Key("enum")
	values, _ := l.get(enum).([]any)
	var retyped []string
	var first manifest.Path
	for i, value := range values {
		if value == nil || crdschema.Fits(value, node.typed) {
			continue
		}
		written, unquoted := l.object.Unquoted(l.written(enum.Index(i)))
		switch wantsText := crdschema.Fits("", node.typed); {
		case unquoted && wantsText && written != manifest.Describe(value):
			if retyped = append(retyped, written); first == nil {
				first = enum.Index(i)
			}
		case unquoted && wantsText:
			l.flag(enum.Index(i), fmt.Sprintf("enum value %s is not a string, so it never matches", written), quoteHint(written, value))
		default:
			l.flag(enum.Index(i), fmt.Sprintf("enum value %s is not of type %s, so it never matches", manifest.Describe(value), crdschema.TypeName(node.typed)),
				"correct the value or the type")
		}
	}
	if first != nil {
		l.report(retypedRule, first, fmt.Sprintf("kubectl does not read unquoted %s as text, so the enum is stored with other values", strings.Join(retyped, ", ")),
			`write "`+strings.Join(retyped, `", "`)+`" in quotes`)
	}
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
	switch value := l.get(path).(type) {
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
		if written, _ := l.object.Unquoted(l.written(path)); !strings.EqualFold(written, fmt.Sprint(value)) {
			l.flag(path, fmt.Sprintf("kubectl reads the unquoted %s as %s", written, describeRead(value)), fmt.Sprintf("write %q for the text, or %v for the boolean", written, value))
		}
	}
}

// The server validates no default beneath additionalProperties.
var invalidMapDefaultLint = lint{
	rule:  invalidDefaultRule,
	warns: true,
	schema: func(l linter, node schemaNode) {
		if node.Default == nil || !node.underMap || node.typed != node.Schema || l.refused {
			return
		}
		path := node.path.Key("default")
		var located []serverError
		for _, err := range apiserver.CheckAppliedDefault(node.Schema, l.Version) {
			located = append(located, serverError{err, slices.Concat(path, manifest.ParseFieldPath(strings.TrimPrefix(err.Field, "default"), l.get(path)))})
		}
		if sortErrors(located); len(located) > 0 {
			l.flag(located[0].path, "the CRD is stored, but objects that need this default are refused: "+errorBody(located[0].Error), l.valueHint(located[0]))
		}
	},
}
