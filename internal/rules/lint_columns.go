package rules

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/util/jsonpath"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

var printerColumnLint = lint{
	rule: finding.Rule{
		Name: "printer-column", Severity: finding.Warning,
		Summary: "A printer column's `jsonPath` does not parse, or names a field that the schema lacks.",
		Reason: "The server stores it, and `kubectl get` then loses the custom columns, or shows an empty one. " +
			"Paths in `metadata`, in a filter's condition and among preserved unknown fields are not checked.",
	},
	crd: func(l linter, crd *apiserver.CRD) {
		for i, version := range crd.Spec.Versions {
			for j, column := range version.AdditionalPrinterColumns {
				path := manifest.VersionPath(i).Key("additionalPrinterColumns").Index(j).Key("jsonPath")
				parsed, err := jsonpath.Parse(column.Name, "{"+column.JSONPath+"}")
				if err != nil {
					l.flag(path,
						fmt.Sprintf("the jsonPath of column %q does not parse (%v), so kubectl get will not show it", column.Name, err),
						`write it as .spec.size or .status.conditions[?(@.type=="Ready")].status`)
					continue
				}
				root := crdschema.Of(version)
				// A schema that the server refuses says little about which fields are meant.
				if root == nil || crd.Spec.PreserveUnknownFields || l.pass.refused {
					continue
				}
				if missing, isMissing := findMissingField(root, parsed); isMissing {
					message := fmt.Sprintf("column %q is always empty: version %s has no field %s", column.Name, version.Name, missing.path)
					l.flag(path, message, missing.hint(), "missing", missing.path)
				}
			}
		}
	},
}

// missingField is the first step of a column's path that no stored object can have.
type missingField struct {
	path, name string
	parent     *crdschema.Schema
}

func (m missingField) hint() string {
	switch {
	case m.parent.Type == "array":
		return "its parent is a list; pick items with [0], [*] or a filter"
	case len(m.parent.Properties) == 0:
		return "its parent has no fields; correct the path, or remove the column"
	}
	return suggest.Choices(m.name, "fields", slices.Sorted(maps.Keys(m.parent.Properties)))
}

// findMissingField follows a path for as long as the schema says what is there.
func findMissingField(root *crdschema.Schema, parsed *jsonpath.Parser) (missingField, bool) {
	if len(parsed.Root.Nodes) != 1 {
		return missingField{}, false
	}
	steps, isList := parsed.Root.Nodes[0].(*jsonpath.ListNode)
	if !isList {
		return missingField{}, false
	}
	schema, walked := root, ""
	for _, step := range steps.Nodes {
		switch step := step.(type) {
		case *jsonpath.FieldNode:
			isResource := schema == root || schema.XEmbeddedResource
			isImplied := isResource && slices.Contains([]string{"apiVersion", "kind", "metadata"}, step.Value)
			if step.Value == "" || isImplied {
				return missingField{}, false
			}
			walked += "." + step.Value
			child := crdschema.Child(schema, step.Value)
			if child == nil {
				return missingField{path: walked, name: step.Value, parent: schema}, true
			}
			schema = child
		case *jsonpath.ArrayNode, *jsonpath.FilterNode:
			if schema.Type != "array" {
				return missingField{}, false
			}
			walked += "[*]"
			schema = crdschema.Element(schema)
		default:
			return missingField{}, false
		}
	}
	return missingField{}, false
}
