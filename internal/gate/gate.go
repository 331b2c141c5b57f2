// Package gate drives the checks over a set of inputs: each CRD alone, then across files, then the resources.
package gate

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Options say what to check.
type Options struct {
	rules.Options
	// Resources also checks the custom resources whose CRDs are among the inputs.
	Resources bool
}

// seenCRD is what is remembered of a CRD after its own check.
type seenCRD struct {
	ref     source.Ref
	name    string
	kind    schema.GroupKind
	claims  []rules.Claim
	refused bool
}

type run struct {
	Options
	mutex     sync.Mutex
	result    finding.Result
	crds      []seenCRD
	resources []*manifest.Object
	unparsed  []*manifest.Error
}

// Validate checks all CRDs in the sources.
func Validate(sources []source.File, options Options) finding.Result {
	r := &run{Options: options}
	scan := source.Scan{Everything: options.Resources, Visit: r.visit}
	if options.Resources {
		scan.Unparsed = func(err *manifest.Error) { r.locked(func() { r.unparsed = append(r.unparsed, err) }) }
	}
	scanned := scan.Run(sources)
	r.result.Add(scanned)
	slices.SortFunc(r.crds, func(a, b seenCRD) int { return a.ref.Compare(b.ref) })
	r.checkNames()
	if options.Resources {
		r.checkResources()
	}
	r.result.Findings = finding.Sorted(r.result.Findings)
	return r.result
}

func (r *run) locked(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
}

func (r *run) visit(object *manifest.Object, ref source.Ref) {
	if !object.IsCRD() {
		if r.Resources && object.APIVersion()+object.Kind() != "" {
			r.locked(func() { r.resources = append(r.resources, object) })
		}
		return
	}
	definition, findings := rules.CRD(object, r.Options.Options)
	r.locked(func() {
		r.result.CRDs++
		r.result.Report(findings...)
		if crd := definition.CRD; crd != nil {
			kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
			r.crds = append(r.crds, seenCRD{ref: ref, name: crd.Name, kind: kind, claims: rules.Claims(crd), refused: definition.Refused})
		}
	})
}

func (r *run) checkNames() {
	var names rules.Names
	for _, crd := range r.crds {
		// A CRD whose name is wrong has that finding already, and would conflict with its own correct copy.
		if crd.refused {
			continue
		}
		if conflict := names.Take(crd.claims, crd.ref.Source.Name); conflict != nil {
			if object, err := crd.ref.Load(); err != nil {
				r.result.Fail(err)
			} else {
				r.result.Report(conflict(object))
			}
		}
	}
}
