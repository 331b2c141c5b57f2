package release

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

func (d *deployment) checkOwnership(crds []*helm.Object) {
	seen := map[string]*helm.Object{}
	for _, crd := range crds {
		existing := d.before.Get(d.identify(crd.Object))
		switch first := seen[crd.Name()]; {
		case first != nil:
			message := fmt.Sprintf("this CRD is also rendered from %s; Helm 4 applies both, and Helm 3 fails", first.Where())
			d.report(crd, rules.CRDOwnership, message, "keep one")
		case existing == nil || existing.Origin.Tracked:
		case existing.Written.Annotations()["meta.helm.sh/release-name"] != d.release.settings.Name:
			d.report(crd, rules.CRDOwnership,
				fmt.Sprintf("this CRD is already there from %s, and helm %s refuses to adopt it", existing.Written.Where(), d.verb()),
				"ship it one way only; to move it into the templates, pass --take-ownership once (Flux does so by default)")
		}
		seen[crd.Name()] = crd
	}
	var names rules.Names
	for _, object := range slices.Concat(d.release.crdsFolder, crds) {
		if definition := d.definitionOf(object); definition != nil && definition.Kind != nil {
			d.result.Report(names.Take(object.Object, rules.Claims(definition.CRD))...)
		}
	}
}
