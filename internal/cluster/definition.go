package cluster

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/application"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Definition is a CRD with the server's verdict on it. That is slow to work out and does not depend on
// what a cluster holds, so callers make it once, on any core, and apply it to as many forks as they like.
type Definition struct {
	Object *manifest.Object
	// CRD is decoded and defaulted, or nil if that failed.
	CRD *apiserver.CRD
	// Kind is nil if the server refuses the CRD.
	Kind     apiserver.Kind
	Findings []finding.Finding

	// Each render asks for the versions of all CRDs.
	readVersions sync.Once
	versions     []string
}

// Define judges a CRD as a create.
func Define(object *manifest.Object, options rules.Options) *Definition {
	verdict, findings := rules.CRD(object, options)
	definition := &Definition{Object: object, CRD: verdict.CRD, Findings: findings}
	if !verdict.Refused {
		definition.Kind = apiserver.KindOf(verdict.CRD, options.Version)
	}
	return definition
}

// AssumeDefined takes a CRD that a cluster is said to have as it is. With an error, the definition has no Kind.
func AssumeDefined(object *manifest.Object, options rules.Options) (*Definition, error) {
	crd, err := decode.Defaulted(object)
	if err != nil {
		return &Definition{Object: object}, err
	}
	return &Definition{Object: object, CRD: crd, Kind: apiserver.KindOf(crd, options.Version)}, nil
}

// Defines returns the kind that the CRD is written for, whether or not the server takes it.
func (d *Definition) Defines() schema.GroupKind {
	return schema.GroupKind{Group: d.Object.Text("spec", "group"), Kind: d.Object.Text("spec", "names", "kind")}
}

// Versions returns those that the CRD is written to serve. They must not be changed.
func (d *Definition) Versions() []string {
	d.readVersions.Do(func() {
		for _, version := range (manifest.Spot{Object: d.Object}).Key("spec", "versions").Items() {
			if version.Key("served").Value() == true {
				d.versions = append(d.versions, fmt.Sprint(version.Key("name").Value()))
			}
		}
	})
	return d.versions
}

// Serves reports whether the CRD is written to serve a kind in a version. A nil definition serves none.
func (d *Definition) Serves(kind schema.GroupVersionKind) bool {
	return d != nil && d.Defines() == kind.GroupKind() && slices.Contains(d.Versions(), kind.Version)
}

// Users says who may have objects of a stored CRD.
type Users int

// The possibilities.
const (
	// AnyUsers may have any object that the CRD takes, so a change that breaks one is reported.
	AnyUsers Users = iota
	// NoUsers is for a CRD that is only moments old. The server may still refuse the update.
	NoUsers
	// PastUsers is for a write that has long been made, which is not compared with anything.
	PastUsers
)

// judgeCRD answers for a CRD as a create and, if there is an old one, as its replacement.
func (c *Cluster) judgeCRD(w Write, object, old *Object, answer *Answer) {
	options := c.optionsFor(w)
	if object.Definition == nil {
		object.Definition = Define(w.Object, options)
	}
	updated := object.Definition
	answer.Definition = updated
	answer.Offers = rules.OffersOf(w.Object)
	answer.Judged = true
	answer.Refused = updated.Kind == nil
	answer.Findings = slices.DeleteFunc(slices.Clone(updated.Findings), func(found finding.Finding) bool {
		return rules.IsAtUnknown(w.Object, found)
	})
	if old == nil || old.Definition == updated || old.Definition.Kind == nil || updated.Kind == nil {
		return
	}
	switch w.Users {
	case NoUsers:
		replacement := rules.Definition{Object: updated.Object, CRD: updated.CRD}
		answer.Findings = append(answer.Findings, rules.UpdateRefusals(old.Definition.CRD, replacement, options)...)
	case AnyUsers:
		answer.Findings = append(answer.Findings, diff.CRD(old.Definition.Object, updated.Object, options)...)
		if !w.Force && !equality.Semantic.DeepEqual(old.Definition.CRD.Spec.Versions, updated.CRD.Spec.Versions) {
			answer.Findings = append(answer.Findings, rules.CRDConflicts(old.Written, updated.Object, w.Manager, options)...)
		}
	}
}

// judgeApplication answers for the schema in an application's definition, which Cozystack's server reads once it is stored.
func (c *Cluster) judgeApplication(w Write, old *Object, answer *Answer) {
	checked := application.Read(w.Object).Check(c.options)
	answer.Offers = checked.Offers
	answer.Findings = append(answer.Findings, checked.Findings...)
	if old != nil && w.Users == AnyUsers {
		changes := application.Compare(old.Written, w.Object, c.options)
		answer.Findings = append(answer.Findings, finding.Without(changes, checked.Findings)...)
	}
}
