package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// definition is a CRD that resources are checked against.
type definition struct {
	*rules.Kind
	file string
}

func (r *run) checkResources() {
	byKind := map[schema.GroupKind][]seenCRD{}
	groups := map[string]bool{}
	for _, crd := range r.crds {
		if groups[crd.kind.Group] = true; !crd.refused {
			byKind[crd.kind] = append(byKind[crd.kind], crd)
		}
	}
	definitions := map[schema.GroupKind]func() []definition{}
	for kind, crds := range byKind {
		if definitions[kind] = sync.OnceValue(func() []definition { return r.loadDistinct(crds) }); len(crds) > 1 {
			definitions[kind]()
		}
	}
	known := slices.SortedFunc(maps.Keys(byKind), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) })
	unchecked := map[schema.GroupKind]int{}
	source.NewPool().Each(len(r.resources), func(i int) {
		object := r.resources[i]
		if load, found := definitions[object.GVK().GroupKind()]; found {
			r.checkResource(object, load)
		} else if findings := rules.Mistyped(object, known); len(findings) > 0 {
			r.locked(func() { r.result.Resources++; r.result.Report(findings...) })
		} else if object.APIVersion() != "" && object.Kind() != "" {
			r.locked(func() { unchecked[object.GVK().GroupKind()]++ })
		}
	})
	for kind, count := range unchecked {
		if r.result.Unchecked += count; groups[kind.Group] {
			r.result.Notes = append(r.result.Notes, finding.Note{
				Kind: finding.Unchecked, Message: fmt.Sprintf("%s: its group is among the inputs, but no valid CRD of that kind is", kind),
			})
		}
	}
	r.reportUnparsed(groups)
}

func (r *run) loadDistinct(crds []seenCRD) (distinct []definition) {
	for _, seen := range crds {
		object, err := seen.ref.Load()
		if err != nil {
			r.locked(func() { r.result.Fail(err) })
			continue
		}
		crd, err := decode.Defaulted(object)
		if err != nil {
			r.locked(func() { r.result.Fail(err) })
			continue
		}
		if slices.ContainsFunc(distinct, func(d definition) bool { return equality.Semantic.DeepEqual(d.CRD.Spec, crd.Spec) }) {
			continue
		}
		if len(distinct) > 0 && distinct[0].CRD.Name == crd.Name {
			found := object.Finding(rules.TwoDefinitions, manifest.Keys("metadata", "name"),
				fmt.Sprintf("%s has different definitions in %s and %s; its resources are checked against both", crd.Name, distinct[0].file, object.FileName()),
				"make them the same, or leave one out of the inputs")
			r.locked(func() { r.result.Report(found) })
		}
		distinct = append(distinct, definition{rules.NewKind(crd, r.Options.Options), object.FileName()})
	}
	return distinct
}

func (r *run) checkResource(object *manifest.Object, load func() []definition) {
	var findings []finding.Finding
	err := source.Guard(object.FileName(), func() {
		definitions := load()
		for _, definition := range definitions {
			for _, found := range definition.Check(object) {
				if len(definitions) > 1 {
					found.Hint += " (by the definition in " + definition.file + ")"
				}
				findings = append(findings, found)
			}
		}
	})
	r.locked(func() {
		r.result.Resources++
		if r.result.Report(findings...); err != nil {
			r.result.Fail(err)
		}
	})
}

var writtenGroup = regexp.MustCompile(`(?m)^(?:\s*\{?\s*")?apiVersion"?\s*:\s*["']?([\w.-]+)/`)

// reportUnparsed blames a document that does not parse only if it is meant for one of the CRDs.
func (r *run) reportUnparsed(groups map[string]bool) {
	for _, err := range r.unparsed {
		switch match := writtenGroup.FindStringSubmatch(err.Document.Text); {
		case match != nil && groups[match[1]]:
			r.result.Report(err.Finding())
		case match != nil:
			r.result.Skipped = append(r.result.Skipped, source.UnparsedSkip(err))
		}
	}
}
