package helm

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
)

// Cluster is what templates can ask about.
type Cluster interface {
	// APIVersions is all that discovery gives. Tested is then told of each that a template asked about.
	APIVersions() []string
	Tested(api string)
	// Lookup returns copies of the objects as a client reads them. An empty name asks for a list.
	Lookup(kind schema.GroupVersionKind, namespace, name string) ([]*manifest.Object, error)
}

// Probe answers in the cluster's place. Each method is given the name of the template that asks.
type Probe interface {
	// Lookup is also given what the cluster has. If it returns a style, an object is made up in that.
	Lookup(template string, l Lookup, found []*manifest.Object) ([]*manifest.Object, *standin.Style)
	Has(template, api string, isServed bool) bool
}

// Lookup is one call of the template function. An empty name asks for a list.
type Lookup struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

func lookupOf(call worker.Lookup) Lookup {
	return Lookup{schema.FromAPIVersionAndKind(call.APIVersion, call.Kind), call.Namespace, call.Name}
}

func (l Lookup) String() string {
	return fmt.Sprintf("lookup %q %q %q %q", l.Kind.GroupVersion(), l.Kind.Kind, l.Namespace, l.Name)
}

// LookupFinding places a finding at the first template line that looks up the same kind, or else at Chart.yaml.
func (r *Resolved) LookupFinding(l Lookup, rule finding.Rule, message, hint string) finding.Finding {
	for _, template := range r.Templates() {
		if line, found := template.Syntax.LookupLine(l.Kind.Kind); found {
			return template.file.findingAt(line, rule, message, hint).Because(l.String())
		}
	}
	return r.Finding(rule, message, hint).Because(l.String())
}
