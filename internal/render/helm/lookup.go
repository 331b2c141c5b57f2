package helm

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
)

// Lookup is one call of the template function. An empty name asks for a list.
type Lookup struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

func (l Lookup) String() string {
	return fmt.Sprintf("lookup %q %q %q %q", l.Kind.GroupVersion(), l.Kind.Kind, l.Namespace, l.Name)
}

// in returns the objects that the lookup gets from a cluster.
func (l Lookup) in(c *cluster.Cluster) (found []any) {
	if l.Name == "" {
		for _, object := range c.List(l.Kind.GroupKind(), l.Namespace) {
			found = append(found, object.Value())
		}
	} else if object := c.Get(c.IDOf(l.Kind.GroupKind(), l.Namespace, l.Name)); object != nil {
		found = append(found, object.Value())
	} else if l.Namespace == "" && c.Kind(l.Kind.GroupKind()) == nil {
		// The scope of an unknown kind is unknown too, so its objects may have been given a namespace that they lack.
		for _, object := range c.List(l.Kind.GroupKind(), "") {
			if object.ID.Name == l.Name {
				return []any{object.Value()}
			}
		}
	}
	return found
}

// answer shapes what was found as Helm's lookup does.
func (l Lookup) answer(found []any) map[string]any {
	switch {
	case l.Name == "":
		return map[string]any{
			"apiVersion": l.Kind.GroupVersion().String(),
			"kind":       l.Kind.Kind + "List",
			"metadata":   map[string]any{},
			"items":      append([]any{}, found...),
		}
	case len(found) == 0:
		return map[string]any{}
	}
	return found[0].(map[string]any)
}

// LookupFinding places a finding at the first template line that looks up the same kind, or else at Chart.yaml.
func (c *Chart) LookupFinding(l Lookup, rule finding.Rule, message, hint string) finding.Finding {
	for _, name := range c.templateNames() {
		template := c.templates[name]
		if line, found := template.syntax.LookupLine(l.Kind.Kind); found {
			return template.file.findingAt(line, rule, message, hint).Because(l.String())
		}
	}
	return c.Finding(rule, message, hint).Because(l.String())
}
