// Package kustomize builds a folder as Flux's kustomize-controller does, and post-renders as its helm-controller does.
// Each object that comes out knows which file and line set each of its values.
//
// kustomize itself runs in the sandbox, in package worker. A survey reads the kustomizations first, and later
// explains a failure or traces a value.
package kustomize

import (
	"context"
	"fmt"
	"path"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Request names a folder to build.
type Request struct {
	Source *artifact.Artifact
	Path   string
	// Flux is the Flux Kustomization whose patches and other settings apply. It is nil for a plain build.
	Flux      *manifest.Object
	Variables Variables
	// Strict makes a variable without a value a finding.
	Strict bool
	// WithoutRemote leaves out the remote bases, and builds the rest.
	WithoutRemote bool
}

// Output is what a build gives.
type Output struct {
	Objects  []*manifest.Object
	Findings []finding.Finding
	// Failed is set when there are no objects because of an error among the findings, of Remote, or of Err.
	Failed bool
	// Remote are the remote bases and files, without credentials. They are never fetched.
	Remote []string
	// Missing are the paths that a build which failed did not find in the source.
	Missing []string
	// Err is set if the build could not be tried, through no fault of the files.
	Err error
}

func failure(findings ...finding.Finding) Output {
	return Output{Findings: finding.Sorted(findings), Failed: true}
}

// Build builds a folder. It is safe for concurrent use.
func Build(ctx context.Context, request Request) Output {
	s := newSurvey(ctx, request.Source)
	s.flux = manifest.Spot{Object: request.Flux, Path: manifest.Keys("spec")}
	s.folder = path.Join(".", path.Clean("/"+request.Path))
	s.withoutRemote = request.WithoutRemote
	if !request.Source.IsDir(s.folder) {
		message := fmt.Sprintf("the source has no folder %q", request.Path)
		output := failure(s.atPath(message, missingHint).Because("path"))
		output.Missing = []string{s.folder}
		return output
	}
	switch err := s.readRoot(ctx); {
	case err != nil:
		return Output{Failed: true, Err: err}
	case len(s.refusals) > 0:
		return failure(s.refusals...)
	case len(s.remote) > 0:
		return Output{Failed: true, Remote: s.remote}
	}
	variables := newVariables(request)
	built, failed := s.run(ctx, variables.substitution())
	if failed != nil {
		return *failed
	}
	return s.finish(built, variables)
}

// finish does what kustomize-controller does between the build and the apply.
func (s *survey) finish(built []worker.Built, variables variables) Output {
	output := Output{Findings: variables.checkNames()}
	if len(output.Findings) > 0 {
		return failure(output.Findings...)
	}
	common := s.flux.Key("commonMetadata")
	s.addMetadata(0, common.Key("labels"), common.Key("annotations"))
	taints := s.taints()
	for i, origin := range s.originsOf(built) {
		object := origin.object(taints)
		if object.APIVersion() == "" {
			missing := object.Finding(rules.KustomizeBuild, nil, "the object has no apiVersion", "add it")
			output.Findings = append(output.Findings, missing.Because("apiVersion"))
		}
		output.Findings = append(output.Findings, variables.substitute(built[i], object, origin)...)
		object.Value = withCommonMetadata(object.Value, common)
		object.Marks = append(object.Marks, commonMarks(common)...)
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
