package release

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cozystack/crdgate/internal/analyze"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/application"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// alone is the setting of a chart that is checked by itself. What it lacks is a mistake if all of the cluster is
// known, and otherwise a prerequisite.
type alone struct{}

func (alone) lacksKind(d *deployment, object *helm.Object) bool {
	needed := object.APIVersion() + " " + object.Kind()
	fix := "install its CRD first, or add that to --installed"
	if catalog.IsBuiltInGroup(object.GVK().Group) {
		needed += ", a built-in API that is off by default"
		fix = "use a version that is served by default, or show that the cluster has it with an object in --installed"
	}
	switch passedOver, isInChart := d.release.chart.PassedOverCRD(object.GVK().GroupKind()); {
	case d.cluster.IsComplete():
		message := fmt.Sprintf("neither the chart nor the cluster has %s, so the %s fails", needed, d.verb())
		d.report(object, rules.MissingPrerequisite, message, cmp.Or(passedOver, fix))
	case isInChart:
		const message = "the chart holds the CRD of %s but does not install it, so the %s fails unless the cluster has it"
		d.report(object, rules.CRDNotInstalled, fmt.Sprintf(message, needed, d.verb()), passedOver)
	default:
		d.note(finding.Prerequisite, needed)
	}
	return !d.cluster.IsComplete()
}

func (alone) lacksObject(d *deployment, object *helm.Object, required cluster.Requirement, consequence string) {
	if !d.cluster.IsComplete() {
		d.note(finding.Prerequisite, required.ID.String())
		return
	}
	message := fmt.Sprintf("%s, because %s is in neither the chart nor the cluster", consequence, required.ID)
	d.reportMissing(object, required, rules.MissingPrerequisite, message, "create it first, or add it to --installed")
}

func (alone) lacksAPI(d *deployment, lookup helm.Lookup) {
	d.noteLookedUpAPI(lookup)
}

func (alone) ownsCRDs() bool {
	return true
}

func (alone) conclude(ctx context.Context, d *deployment, err error) {
	for path, file := range d.release.loaded.ValuesSchemas() {
		d.outcome.Result.Add(application.CheckValuesSchema(d.release.loaded.Name()+"/"+path, file, d.cluster.Options()))
	}
	chart := d.release.chart
	if err != nil {
		failure := chart.Failure(err, d.rendering)
		failure.Unit = d.release.String()
		unchecked := chart.Finding(rules.UncheckedUnit, "the objects of this chart are not checked: it does not render",
			"correct that error, even if it is old or ignored, or give the chart the values that it needs")
		unchecked.Unless = []finding.Key{failure.Key()}
		unchecked.Inputs = chart.Inputs()
		d.outcome.Add(deploy.Refused(failure, unchecked.Because(string(deploy.Failed))))
		return
	}
	d.checkRunning()
	if !d.isUpgrade() {
		d.outcome.Result.Add(analyze.HeldBack(ctx, chart, d.rendering, d.before, d.cluster))
	}
}
