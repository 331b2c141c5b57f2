// Package kustomize builds a folder as Flux's kustomize-controller does, and post-renders as its helm-controller does.
// Each object that comes out knows which file and line set each of its values.
//
// A survey reads the kustomizations first. It keeps kustomize from the network, and later explains a failure or traces
// a value. kustomize itself sees only the artifact, and runs no plugin.
package kustomize

import (
	"fmt"
	"path"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Request names a folder to build.
type Request struct {
	Source *artifact.Artifact
	Path   string
	// Flux is the Flux Kustomization whose patches and other settings apply. It is nil for a plain build.
	Flux *manifest.Object
	// Variables are all that there are. With none, and no Unknown, nothing is substituted, as in Flux.
	Variables map[string]string
	// Unknown, if it is not "", is the value of a variable that is not set and has no default.
	Unknown string
}

// Output is what a build gives.
type Output struct {
	Objects  []*manifest.Object
	Findings []finding.Finding
	// Failed is set when there are no objects because of an error among the findings, or of Remote.
	Failed bool
	// Remote are the remote bases and files, without credentials. They are never fetched.
	Remote []string
	// Missing are the paths that a build which failed did not find in the source.
	Missing []string
}

func failure(findings ...finding.Finding) Output {
	return Output{Findings: finding.Sorted(findings), Failed: true}
}

// Build builds a folder. It is safe for concurrent use.
func Build(request Request) Output {
	folder := path.Join(".", path.Clean("/"+request.Path))
	s := newSurvey(request.Source)
	s.flux = manifest.Spot{Object: request.Flux, Path: manifest.Keys("spec")}
	s.folder = folder
	if !request.Source.IsDir(folder) {
		message := fmt.Sprintf("the source has no folder %q", request.Path)
		return Output{Findings: []finding.Finding{s.atPath(message, missingHint).Because("path")}, Failed: true, Missing: []string{folder}}
	}
	s.readRoot()
	switch {
	case len(s.refusals) > 0:
		return failure(s.refusals...)
	case len(s.remote) > 0:
		return Output{Failed: true, Remote: s.remote}
	}
	resources, err := s.run(folder)
	if err != nil {
		output := failure(s.explain(err)...)
		output.Missing = s.missing
		return output
	}
	return s.finish(resources, request)
}

// finish does what kustomize-controller does between the build and the apply.
func (s *survey) finish(resources []*resource.Resource, request Request) Output {
	variables := newVariables(request)
	output := Output{Findings: variables.checkNames()}
	if len(output.Findings) > 0 {
		return failure(output.Findings...)
	}
	common := s.flux.Key("commonMetadata")
	s.addMetadata(0, common.Key("labels"), common.Key("annotations"))
	for _, built := range resources {
		object, origin, err := s.objectOf(built)
		if err != nil {
			return failure(s.explain(err)...)
		}
		if object.APIVersion() == "" {
			missing := object.Finding(rules.KustomizeBuild, nil, "the object has no apiVersion", "add it")
			output.Findings = append(output.Findings, missing.Because("apiVersion"))
		}
		output.Findings = append(output.Findings, variables.substitute(built, object, origin)...)
		object.Value = withCommonMetadata(object.Value, common)
		if origin.input.isEncrypted && s.flux.Key("decryption").Value() != nil {
			object.Value["sops"] = map[string]any{}
		}
		output.Objects = append(output.Objects, object)
	}
	if finding.HasError(output.Findings) {
		return failure(output.Findings...)
	}
	return output
}

// atPath reports a mistake that has no better place than the Flux object's spec.path.
func (s *survey) atPath(message, hint string) finding.Finding {
	if s.flux.Object != nil {
		return report(s.flux.Key("path"), message, hint)
	}
	name, _ := s.kustomizationIn(s.folder)
	place := s.files.source.PlaceOf(path.Join(s.folder, name))
	found := rules.KustomizeBuild.InFile(place.Name, message, hint)
	found.Revision = place.Revision
	return found
}

func report(at manifest.Spot, message, hint string) finding.Finding {
	found := at.Object.Finding(rules.KustomizeBuild, at.Path, message, hint)
	if at.Object.Name() == "" {
		found.Object = ""
	}
	if at.Path.Within(manifest.Keys("secretGenerator")) {
		found.Excerpt = finding.Excerpt{}
	}
	return found
}
