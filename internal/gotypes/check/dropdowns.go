package check

import (
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/gotypes/dropdowns"
	"github.com/cozystack/crdgate/internal/gotypes/stale"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/markers"
)

// checkDropdowns compares the annotations of the CRDs with their markers, or reports what is wrong with those.
func (c *checker) checkDropdowns() {
	if len(c.paired) == 0 {
		return
	}
	run := c.paired[0].reading.Run()
	utilruntime.Must(markers.Register(run.Collector.Registry))
	tracer := &dropdowns.Tracer{Context: run}
	var kinds dropdowns.Kinds
	if tracer.FindMarkers() && len(tracer.Problems) == 0 {
		kinds = tracer.Trace()
	}
	var differences []finding.Finding
	for _, each := range c.paired {
		marked, isKnown := map[string]string{}, true
		generated, _ := each.kind.CRD() // It has been generated.
		if kind := kinds[each.kind.GroupKind]; kind != nil {
			marked, isKnown = tracer.AnnotationsFor(kind, generated)
		}
		// Only the storage version's markers count.
		storage, _ := crdschema.Storage(each.CRD)
		if isKnown && storage >= 0 && each.kind.Versions[each.CRD.Spec.Versions[storage].Name] != nil {
			differences = append(differences, stale.Dropdowns(each.Committed, marked)...)
		}
	}
	if len(tracer.Problems) == 0 {
		c.result.Report(differences...)
	}
	for _, problem := range tracer.Problems {
		pkg, comment := c.program.CommentAt(problem.At)
		if comment == nil || !gotypes.IsOwn(pkg) {
			c.result.Fail(dropdowns.Diagnostics{problem}.Err())
			continue
		}
		const hint = "correct it as the message says; crdgate-gen writes nothing until then"
		c.result.Report(c.program.Finding(rules.IgnoredMarker, comment, pkg.PkgPath, problem.Message, hint).Because(comment.Text))
	}
}
