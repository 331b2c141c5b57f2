package flux

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// fetchedChart takes a remote chart from the store.
func (r *HelmRelease) fetchedChart(
	env deploy.Env, address remote.Chart, repository *manifest.Object,
) (*chart, deploy.Outcome) {
	if hasUnknown(repository, manifest.Keys("spec"), "url", "ref") {
		return nil, deploy.Unchecked(deploy.UnknownInput, "the address of its chart")
	}
	archive, isFetched := r.controller.settings.Resolver.Find(address)
	if !isFetched {
		return nil, deploy.Unchecked(deploy.NotFetched, address.String())
	}
	files, err := readArchive(env.Files, archive)
	if err != nil {
		return nil, deploy.Broken(fmt.Errorf("cannot read %s, the chart %s; delete it and fetch it again: %w", archive, address, err))
	}
	var outcome deploy.Outcome
	if r.controller.settings.Resolver.Store.IndexLacksAPIVersion(address) {
		const message = "the index.yaml of this repository has no apiVersion, so Flux refuses it and gets none of its charts"
		const hint = "have its owner run helm repo index, and then fetch again"
		outcome.Result.Report(repository.Finding(rules.NotProvided, manifest.Keys("spec", "url"), message, hint))
	}
	return &chart{place: source.Place{Path: archive, Name: remoteFolder}, files: files, isRemote: true}, outcome
}

// remoteFolder is what the names of a remote chart's files start with, until relocate takes it off.
const remoteFolder = "remote chart"

func readArchive(reader *source.Reader, path string) ([]artifact.File, error) {
	data, err := reader.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return unpack(data, source.Place{Name: remoteFolder})
}

// relocate moves what is said about a remote chart's files to the HelmRelease, which is what a person can edit.
func (r *HelmRelease) relocate(outcome *deploy.Outcome) {
	for i, need := range outcome.Needs {
		outcome.Needs[i].Place = r.relocating(need.Place)
	}
	result := &outcome.Result
	for i, found := range result.Findings {
		result.Findings[i] = r.relocated(found)
	}
	for i, note := range result.Notes {
		if strings.HasPrefix(note.File, remoteFolder) {
			result.Notes[i].File = r.object.FileName()
		}
	}
}

func (r *HelmRelease) relocated(found finding.Finding) finding.Finding {
	inChart, isRemote := strings.CutPrefix(filepath.ToSlash(found.File), remoteFolder+"/")
	if !isRemote {
		return found
	}
	spot := r.object.Finding(finding.Rule{}, manifest.Keys("spec", "values"), "", "")
	found.Circumstances.ChartFile = inChart
	found.File, found.Line, found.Column = spot.File, spot.Line, spot.Column
	found.Excerpt, found.Rendered, found.Revision = spot.Excerpt, spot.Rendered, spot.Revision
	return found
}

func (r *HelmRelease) relocating(inner deploy.Placer) deploy.Placer {
	return func(rule finding.Rule, message, hint string) finding.Finding {
		return r.relocated(inner(rule, message, hint))
	}
}
