// Package kustomize builds a folder as Flux's kustomize-controller or Argo CD does, and post-renders as helm-controller does.
// Each object that comes out knows which file and line set each of its values.
//
// kustomize itself runs in the sandbox, in package worker. A survey reads the kustomizations first, and later
// explains a failure or traces a value.
package kustomize

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Request names a folder to build.
type Request struct {
	Source *artifact.Artifact
	Path   string
	// Flux is the Flux Kustomization whose patches and other settings apply. It is nil for a plain build.
	Flux      *manifest.Object
	Variables Variables
	// Argo is set for a build of Argo CD.
	Argo *Argo
	// Strict makes a variable without a value a finding.
	Strict bool
	// Remote, if set, returns the files of a remote entry and its path among them, or nil if they are not to be had.
	Remote func(address string) (files *artifact.Artifact, within string)
	// IsHidden, if set, reports whether a path that the source lacks lies in a part of it whose files are not known.
	IsHidden func(path string) bool
}

// Output is what a build gives. What cannot be built is left out, so that it hides no more than its own objects.
type Output struct {
	Objects  []*manifest.Object
	Findings []finding.Finding
	// Skipped are the files that look like manifests, and that Flux does not apply.
	Skipped []finding.Skip
	// Failed is set if nothing could be built, because of an error among the findings, of Remote, of Hidden or of Err.
	Failed bool
	// IsPartial is set if some objects are missing because of an error among the findings.
	IsPartial bool
	// Remote are the remote entries that were not to be had, without credentials, and Hidden the paths that were not.
	Remote, Hidden []string
	// UsesPlugins is set if a kustomization asks for charts or programs, which kustomize runs only when it is told to.
	UsesPlugins bool
	// Generated are the folders whose charts and generators a build of Argo CD has left out.
	Generated []string
	// Err is set if the build could not be tried, through no fault of the files.
	Err error
}

// IsComplete reports whether the objects are all that a real build would give.
func (o Output) IsComplete() bool {
	return !o.Failed && !o.IsPartial && len(o.Remote)+len(o.Hidden)+len(o.Generated) == 0
}

func failure(findings ...finding.Finding) Output {
	return Output{Findings: finding.Sorted(findings), Failed: true}
}

// Build builds a folder. It is safe for concurrent use.
func Build(ctx context.Context, request Request) Output {
	b := &build{request: request, repairs: newRepairs(), cache: map[string]*file{}}
	output := b.run(ctx)
	output.Findings = finding.Sorted(append(output.Findings, b.findings...))
	output.UsesPlugins = b.usesPlugins
	output.IsPartial = output.IsPartial || b.isPartial
	output.Remote = slices.Compact(slices.Sorted(slices.Values(b.remote)))
	output.Hidden = slices.Compact(slices.Sorted(slices.Values(b.hidden)))
	output.Generated = slices.Compact(slices.Sorted(slices.Values(b.generated)))
	return output
}

// build is the attempts at one request.
type build struct {
	request Request
	repairs *repairs
	cache   map[string]*file

	// These say why the attempts so far have failed.
	findings                  []finding.Finding
	remote, hidden, generated []string
	isPartial, usesPlugins    bool
}

// maxAttempts bounds the repairs of one build.
const maxAttempts = 100

func (b *build) run(ctx context.Context) Output {
	variables := newVariables(b.request)
	for attempt := range maxAttempts {
		if attempt == 1 {
			ctx = sandbox.SharingTime(ctx)
		}
		s, stopped := b.survey(ctx)
		if stopped != nil {
			return *stopped
		}
		if len(s.unavailable) > 0 {
			if !b.repairs.omit(s, s.unavailable...) {
				break
			}
			continue
		}
		built, err := s.run(ctx, variables.substitution())
		if err == nil {
			return s.finish(built, variables)
		}
		if stopped := s.stopped(ctx, err); stopped != nil {
			b.remote = append(b.remote, s.remote...)
			if attempt > 0 && len(b.findings)+len(b.remote)+len(b.hidden) > 0 {
				stopped.Findings = nil // A real build is tried once, and may well be within the limits.
			}
			return *stopped
		}
		if !b.repair(ctx, s, err) {
			break
		}
	}
	return Output{Failed: true}
}

// survey reads the kustomizations with the repairs so far. It returns an output if the build can get no further.
func (b *build) survey(ctx context.Context) (*survey, *Output) {
	s := newSurvey(ctx, b.request.Source)
	s.request = b.request
	s.repairs = b.repairs
	s.cache = b.cache
	s.flux = manifest.Spot{Object: b.request.Flux, Path: manifest.Keys("spec")}
	s.folder = path.Join(".", path.Clean("/"+b.request.Path))
	if !b.request.Source.IsDir(s.folder) {
		if s.isHidden(s.folder) {
			b.hidden = append(b.hidden, s.folder)
			return nil, &Output{Failed: true}
		}
		message := fmt.Sprintf("the source has no folder %q", b.request.Path)
		return nil, new(failure(s.atPath(message, s.missingHint(s.folder)).Because("path")))
	}
	switch err := s.readRoot(ctx); {
	case err != nil:
		return nil, &Output{Failed: true, Err: err}
	case len(s.refusals) > 0:
		return nil, new(failure(s.refusals...))
	}
	b.remote = append(b.remote, s.remote...)
	b.hidden = append(b.hidden, s.hidden...)
	b.generated = append(b.generated, s.generated...)
	b.findings = append(b.findings, s.forbidden...)
	b.usesPlugins = b.usesPlugins || s.usesPlugins
	return s, nil
}

// finish does what kustomize-controller does between the build and the apply.
func (s *survey) finish(built []worker.Built, variables variables) Output {
	output := Output{Findings: variables.checkNames(), Skipped: s.skipped}
	common := s.flux.Key("commonMetadata")
	s.addMetadata(0, common.Key("labels"), common.Key("annotations"))
	taints := s.taints()
	for i, origin := range s.originsOf(built) {
		object := origin.object(taints)
		if object.APIVersion() == "" {
			missing := object.Finding(rules.KustomizeBuild, nil, "the object has no apiVersion", "add it")
			output.Findings = append(output.Findings, missing.Because("apiVersion"))
			output.IsPartial = true
			continue
		}
		output.Findings = append(output.Findings, rules.RewrittenDates(object, "kustomize")...)
		output.Findings = append(output.Findings, variables.substitute(built[i], object, origin)...)
		AddCommonMetadata(object, common)
		output.Objects = append(output.Objects, object)
	}
	return output
}

// atPath reports a mistake that has no better place than the Flux object's spec.path.
func (s *survey) atPath(message, hint string) finding.Finding {
	if s.flux.Object != nil {
		return report(s.flux.Key("path"), message, hint)
	}
	if source := s.argoSource(); source.Object != nil {
		return report(source.Key("path"), message, hint)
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
