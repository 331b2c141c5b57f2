package flux

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// fetchedChart takes a remote chart from the store, or notes that it is to be fetched.
func (r *HelmRelease) fetchedChart(
	env deploy.Env, address remote.Chart, repository *manifest.Object,
) (*chart, deploy.Outcome) {
	if !isKnown(repository) {
		return nil, deploy.Unchecked(deploy.UnknownInput, "the address of its chart")
	}
	archive, isFetched := r.controller.find(address)
	if !isFetched {
		return nil, deploy.Unchecked(deploy.NotFetched, "")
	}
	files, err := readArchive(env.Files, archive)
	if err != nil {
		return nil, deploy.Broken(fmt.Errorf("cannot read %s, the chart %s; delete it and fetch it again: %w", archive, address, err))
	}
	return &chart{place: source.Place{Path: archive, Name: remoteFolder}, files: files}, deploy.Outcome{}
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

func (c *Controller) find(address remote.Chart) (archive string, found bool) {
	if archive, found = c.settings.Charts.Find(address); !found {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.missing = append(c.missing, address)
	}
	return archive, found
}

// relocate moves what is said about a remote chart's files to the HelmRelease, which is what a person can edit.
func (r *HelmRelease) relocate(outcome *deploy.Outcome) {
	for i, need := range outcome.Needs {
		outcome.Needs[i].Place = r.relocating(need.Place)
	}
	for i, gap := range outcome.Gaps {
		if strings.HasPrefix(gap.File, remoteFolder) {
			outcome.Gaps[i].File = r.object.FileName()
		}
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
