package rules

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cozystack/crdgate/internal/manifest"
)

// normalize does what Flux does to an object before it sends it, in normalize.UnstructuredList of github.com/fluxcd/pkg/ssa
// v0.77. That function does not say what it has taken out, which is the finding.
func (p *pass) normalize() {
	isRole := p.builtIn && (p.noun == "Role" || p.noun == "ClusterRole")
	if !p.options.Sender.Normalizes || isRole {
		return
	}
	if status := manifest.Keys("status"); p.has(status) {
		if !isAllZero(p.get(status)) {
			p.report(statusIgnoredRule, status, "Flux leaves status out of an apply", "remove it")
		}
		p.remove(status)
	}
	typed, err := scheme.Scheme.New(p.object.GVK())
	if err != nil {
		return
	}
	sent := runtime.DeepCopyJSON(p.value)
	manifest.Keys("metadata", "labels").Delete(sent)
	p.dropsUnknown = runtime.DefaultUnstructuredConverter.FromUnstructured(sent, typed) == nil
}

// losesLabels reports whether a value of the wrong type is a label. Flux cannot read those, and so writes its own over all.
func (p *pass) losesLabels(path manifest.Path) bool {
	return p.options.Sender.Normalizes && len(path) == 3 && path.Within(manifest.Keys("metadata", "labels"))
}
