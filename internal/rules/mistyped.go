package rules

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Mistyped reports an object that is plainly meant for one of the known kinds, but whose apiVersion or kind does not say so.
func Mistyped(object *manifest.Object, known []schema.GroupKind) []finding.Finding {
	refuse := func(key, problem, hint string) []finding.Finding {
		message := problem + "; kubectl cannot apply this resource"
		return []finding.Finding{object.Finding(invalidResourceRule, manifest.Keys(key), message, hint)}
	}
	if object.Name() == "" {
		return nil
	}
	written := object.GVK().GroupKind()
	for _, kind := range known {
		switch {
		case object.APIVersion() == "" && object.Kind() == kind.Kind:
			return refuse("kind", "apiVersion is missing", fmt.Sprintf("write apiVersion: %s/VERSION", kind.Group))
		case written.Group == kind.Group && written.Kind == "":
			return refuse("apiVersion", "kind is missing", "write it, as in kind: "+kind.Kind)
		case written.Group == kind.Group && strings.EqualFold(written.Kind, kind.Kind):
			return refuse("kind", fmt.Sprintf("%s has no kind %q", kind.Group, written.Kind), "write kind: "+kind.Kind)
		}
	}
	return nil
}
