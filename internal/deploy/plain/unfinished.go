package plain

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
	"github.com/cozystack/crdgate/internal/source"
)

// written is an object with the file that it is in.
type written struct {
	object *manifest.Object
	file   *source.File
	// builtFrom is the object in the file, if a kustomization has built this one. unbuiltBy is one that has failed to.
	builtFrom *manifest.Object
	unbuiltBy *source.Kustomization
	// fluxPatches are the texts of those that Flux Kustomizations among the files have for objects of its kind.
	fluxPatches []string
	// patchesCRD is a kustomization that patches the object's CRD, as kubebuilder's does to add a conversion webhook.
	patchesCRD *source.Kustomization
}

// crdPatches maps the kinds of the CRDs that are patched to a kustomization that does so.
type crdPatches map[schema.GroupKind]*source.Kustomization

func (patches crdPatches) add(crd written) {
	for _, k := range crd.file.Kustomizations {
		if k.Patches(crd.object) {
			patches[(&cluster.Definition{Object: crd.object}).Defines()] = k
		}
	}
}

// note tells each resource what may still change it or its CRD.
func (patches crdPatches) note(resources []written) {
	byKind := map[string][]string{}
	for _, resource := range resources {
		if resource.object.GVK().Group == "kustomize.toolkit.fluxcd.io" {
			for _, patch := range (manifest.Spot{Object: resource.object}).Key("spec", "patches").Items() {
				kind := patch.Key("target", "kind").Text()
				byKind[kind] = append(byKind[kind], patch.Key("patch").Text())
			}
		}
	}
	for i, resource := range resources {
		resources[i].fluxPatches = slices.Concat(byKind[""], byKind[resource.object.Kind()])
		resources[i].patchesCRD = patches[resource.object.GVK().GroupKind()]
	}
}

var assertionFile = regexp.MustCompile(`^\d+-(.*-)?assert\.ya?ml$`)

// isFragment says why none of an object can be checked as it is written, if that is so.
func (w written) isFragment() (finding.Skip, bool) {
	skip := finding.Skip{File: w.object.FileName()}
	switch {
	case w.object.Text("sops", "mac") != "":
		skip.Reason = "encrypted with SOPS"
	case w.hasPatchDirective():
		skip.Reason = "a kustomize patch"
	case assertionFile.MatchString(filepath.Base(skip.File)):
		skip.Reason = "an assertion of a kuttl or Chainsaw test, which is only part of an object"
	}
	return skip, skip.Reason != ""
}

func (w written) hasPatchDirective() bool {
	if !strings.Contains(w.object.Document.Text, "$patch") {
		return false
	}
	// A Flux Kustomization, say, holds the patches of other objects.
	_, builtIn := catalog.Namespaced(w.object.GVK().GroupKind())
	isDirective := func(path manifest.Path) bool { return path.LastKey() == "$patch" && (builtIn || len(path) == 1) }
	return slices.ContainsFunc(manifest.Path{}.Descendants(w.object.Value), isDirective)
}

// dropUnreliable reports the findings that hold whatever is done to the object before the apply, and skips the others.
func (w written) dropUnreliable(findings []finding.Finding) (result finding.Result) {
	if len(findings) == 0 {
		return result
	}
	// A CRD is judged as it is written, since Helm's crds/ and most installers apply one so.
	var placeholders []manifest.Path
	if !w.object.IsCRD() {
		placeholders = w.object.Placeholders()
	}
	for _, found := range findings {
		if w.isFromPlaceholder(found, placeholders) {
			result.Skip(finding.Skip{File: found.File, Reason: source.PlaceholderReason})
			continue
		}
		if w.builtFrom != nil {
			// An ignore entry names the object as its file has it.
			found.Object, found.Subject = w.builtFrom.ID(), w.builtFrom.Subject()
		}
		switch {
		case w.unbuiltBy != nil && isValidation(found):
			const reason = "what its kustomization adds or changes, since that does not build here"
			result.Skip(finding.Skip{File: found.File, Reason: reason, Command: w.unbuiltBy.Command()})
		case isValidation(found) && w.mayBePatchedByFlux(manifest.ParsePath(found.Path)):
			result.Skip(finding.Skip{File: found.File, Reason: "what a Flux Kustomization may patch", Command: "crdgate platform ENTRY"})
		case w.patchesCRD != nil && found.About == finding.AboutConversion:
			const reason = "its conversion to the storage version, since a kustomization patches its CRD"
			result.Skip(finding.Skip{File: found.File, Reason: reason, Command: w.patchesCRD.Command()})
		default:
			result.Report(found)
		}
	}
	return result
}

func (w written) mayBePatchedByFlux(path manifest.Path) bool {
	return slices.ContainsFunc(w.fluxPatches, func(patch string) bool { return secret.Has(patch, path.LastKey()) })
}

var (
	mountPath  = regexp.MustCompile(`\.volumeMounts\[\d+\]\.name$`)
	volumePath = regexp.MustCompile(`\.(volumes\[\d+\]|volumeClaimTemplates\[\d+\]\.metadata)\.name$`)
)

func (w written) isFromPlaceholder(found finding.Finding, placeholders []manifest.Path) bool {
	isAboutKey := found.About == finding.AboutKey || found.About == finding.AboutConversion
	if manifest.HasPlaceholder(found.Path) {
		return isAboutKey || isValidation(found)
	}
	if isAboutKey {
		return false
	}
	_, builtIn := catalog.Namespaced(w.object.GVK().GroupKind())
	return slices.ContainsFunc(placeholders, func(path manifest.Path) bool {
		switch {
		case found.Path == path.String():
			return found.About != finding.AboutKeyName
		case !isValidation(found):
			return false
		case builtIn:
			return found.Path == path.Parent().String() || mountPath.MatchString(found.Path) && volumePath.MatchString(path.String())
		}
		// A CEL rule or a oneOf may read anything beneath it.
		return strings.HasPrefix(path.String(), found.Path+".") || strings.HasPrefix(path.String(), found.Path+"[")
	})
}

// isObject tells what is meant for a cluster from the files of tools that also have an apiVersion and a kind.
func isObject(object *manifest.Object, file *source.File) bool {
	kind := object.GVK()
	switch {
	case object.APIVersion()+object.Kind() == "":
		return false
	case object.Kind() == "" && filepath.Base(file.Name) == "Chart.yaml":
		return false
	case object.APIVersion() == "builtin" || strings.HasSuffix(kind.Group, ".config.k8s.io"):
		return false // The configuration of kustomize, or of a Kubernetes component.
	case kind.Kind == "Config" && !strings.Contains(kind.Group, "."):
		return false // A kubeconfig, or Skaffold's.
	case object.Value["metadata"] == nil && object.Value["spec"] == nil && !catalog.IsBuiltInGroup(kind.Group):
		return false // Some tools, such as clusterctl, describe their files with a CRD.
	}
	return object.Value["metadata"] != nil || !file.IsValues()
}

func isValidation(found finding.Finding) bool {
	return found.About == finding.AboutValue || found.About == finding.AboutKeyName
}
