package pipeline

import (
	"context"

	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/plain/patched"
	"github.com/cozystack/crdgate/internal/finding"
)

// Files is the step that checks the manifests at some paths as they are.
type Files struct {
	Paths []string
	// Resources makes it judge more than the CRDs.
	Resources bool
}

//nolint:unparam // The signature is that of Step.
func (s Files) scenarios(_ context.Context, r *run) (scenarios []scenario, result finding.Result, err error) {
	if len(s.Paths) > 0 && r.work.spares("files", func(c *comparer) bool { return c.sameManifests(s.Paths) }) {
		return nil, result, nil
	}
	files, errs := r.manifests(s.Paths)
	result.Fail(errs...)
	unit := plain.Files{Sources: files, Resources: s.Resources, Builder: patched.NewBuilder(files)}
	if len(errs) == 0 {
		unit.Inputs = r.withoutExcluded(s.Paths)
	}
	install := unitScenario{name: "the files", env: r.env(r.start), unit: unit}
	return []scenario{labelled{scenario: install, label: r.plan.pathLabel}}, result, nil
}

func (Files) merge(total *finding.Result, own finding.Result) {
	total.Add(own)
}
