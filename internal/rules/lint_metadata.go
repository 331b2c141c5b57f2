package rules

import (
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
)

var nestedMetadataLint = lint{
	rule: finding.Rule{
		Name: "nested-metadata", Severity: finding.Warning,
		Summary: "A `metadata` beneath the root is an object with no properties.",
		Reason: "The server prunes all that is written in it, such as a template's labels. " +
			"controller-gen writes this for a nested `ObjectMeta`, unless it is told otherwise.",
	},
	schema: func(l linter, node schemaNode) {
		isResource := node.XEmbeddedResource || len(node.path) == schemaRootLength
		metadata, hasMetadata := node.Properties["metadata"]
		if !hasMetadata || isResource || node.typed != node.Schema || metadata.Type != "object" {
			return
		}
		if len(metadata.Properties) > 0 || metadata.AdditionalProperties != nil || crdschema.KeepsUnknown(&metadata) {
			return
		}
		path := node.path.Key("properties", "metadata")
		message := fmt.Sprintf("%s declares no properties, so the server prunes any labels and annotations in it",
			strings.TrimPrefix(fieldOf(path), "."))
		const hint = `declare "labels" and "annotations" in it; with controller-gen, pass crd:generateEmbeddedObjectMeta=true`
		l.flag(path, message, hint).inGo("generate with crd:generateEmbeddedObjectMeta=true, or use a type with Labels and Annotations")
	},
}
