package release

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// Helm marks what a release owns with these.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

// withOwnership returns an object as Helm sends it. It is the same pointer each time, so that a cluster sees no change.
func (r *Release) withOwnership(object *manifest.Object) *manifest.Object {
	if r.stamped[object] == nil {
		labelled := withMetadata(object, "labels", map[string]any{managedByLabel: "Helm"})
		owner := map[string]any{nameAnnotation: r.settings.Name, namespaceAnnotation: r.settings.Namespace}
		r.stamped[object] = withMetadata(labelled, "annotations", owner)
	}
	return r.stamped[object]
}

// withMetadata adds labels or annotations to a copy. It leaves an object whose own are no map for the server to refuse.
func withMetadata(object *manifest.Object, key string, added map[string]any) *manifest.Object {
	metadata, hasMetadata := object.Value["metadata"].(map[string]any)
	written, isMap := metadata[key].(map[string]any)
	if !hasMetadata || !isMap && metadata[key] != nil {
		return object
	}
	entries := map[string]any{}
	for name, value := range written {
		entries[name] = value
		if value == nil {
			entries[name] = "" // Helm reads and writes them as strings.
		}
	}
	maps.Copy(entries, added)
	metadata = maps.Clone(metadata)
	metadata[key] = entries
	changed := *object
	changed.Value = maps.Clone(object.Value)
	changed.Value["metadata"] = metadata
	return &changed
}

// checkOwnership reports the objects that are new to the release and already in the cluster, unless they are marked as its own.
func (d *deployment) checkOwnership(tracked []*helm.Object) {
	if d.action.Adopt {
		return
	}
	exempt := map[cluster.ID]bool{}
	// Helm looks before it creates the release's namespace. With none named, any may be meant.
	own := cluster.ID{GroupKind: cluster.NamespaceKind, Name: d.release.settings.Namespace}
	exempt[own] = d.start.Get(own) == nil || own.Name == "default"
	for _, old := range d.previous.Objects {
		exempt[d.identify(old)] = true
	}
	for _, object := range tracked {
		id := d.identify(object.Object)
		switch existing := d.before.Get(id); {
		case exempt[id]:
		case existing == nil && d.start.HasPreset(id):
			d.checkAdoption(object, &manifest.Object{})
		case existing != nil && !existing.IsAssumed():
			d.checkAdoption(object, existing.Written)
		}
	}
}

func (d *deployment) checkAdoption(object *helm.Object, existing *manifest.Object) {
	settings := d.release.settings
	marks := existing.Annotations()
	isOwn := marks[nameAnnotation] == settings.Name && marks[namespaceAnnotation] == settings.Namespace
	if isOwn && existing.Text("metadata", "labels", managedByLabel) == "Helm" {
		return
	}
	state := "is there in every cluster"
	if existing.Document != nil {
		state = "is already there from " + existing.Where()
	}
	if marks[nameAnnotation] != "" && !isOwn {
		state += fmt.Sprintf(", and belongs to the release %q in %q", marks[nameAnnotation], marks[namespaceAnnotation])
	}
	rule, noun := rules.Ownership, object.Kind()
	if object.IsCRD() {
		rule, noun = rules.CRDOwnership, "CRD"
	}
	hint := "ship it one way only, or give it another name"
	if !d.action.PostRender {
		hint += "; to take it over, pass --take-ownership once (Flux does so by default: check with --deployer flux)"
	}
	d.report(object, rule, fmt.Sprintf("this %s %s; helm %s refuses to adopt it", noun, state, d.verb()), hint)
}

// checkGeneratedNames follows validateNameAndGenerateName in pkg/action/validate.go of Helm 4.
func (d *deployment) checkGeneratedNames(tracked []*helm.Object) {
	for _, object := range tracked {
		if d.action.Helm != profile.Helm3 && object.Name() != "" && object.Text("metadata", "generateName") != "" {
			const message = "Helm 4 refuses an object that has both a name and a generateName"
			path := manifest.Keys("metadata", "generateName")
			d.outcome.Result.Report(object.Finding(rules.ChartRender, path, message, "remove generateName"))
		}
	}
}

// checkNames reports the CRDs of the release that claim each other's names.
func (d *deployment) checkNames(tracked []*helm.Object) {
	var names rules.Names
	for _, object := range slices.Concat(d.release.crdsFolder, tracked) {
		if definition := d.definitionOf(object); definition != nil && definition.Kind != nil {
			d.outcome.Result.Report(names.Take(object.Object, rules.Claims(definition.CRD))...)
		}
	}
}
