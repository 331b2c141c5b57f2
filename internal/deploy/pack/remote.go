package pack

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
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// RemoteFolder is what the names of a remote chart's files start with, until Relocate takes it off.
const RemoteFolder = "remote chart"

// readArchive returns the files of a chart that has been fetched.
func readArchive(reader *source.Reader, path string) ([]artifact.File, error) {
	data, err := reader.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return unpack(data, source.Place{Name: RemoteFolder})
}

// Relocate moves what is said about a remote chart's files to a spot that a person can edit.
func Relocate(outcome *deploy.Outcome, to manifest.Spot) {
	for i, need := range outcome.Needs {
		outcome.Needs[i].Place = Relocating(need.Place, to)
	}
	result := &outcome.Result
	for i, found := range result.Findings {
		result.Findings[i] = Relocated(found, to)
	}
	for i, note := range result.Notes {
		if strings.HasPrefix(note.File, RemoteFolder) {
			result.Notes[i].File = to.Object.FileName()
		}
	}
}

// Relocated is Relocate for one finding.
func Relocated(found finding.Finding, to manifest.Spot) finding.Finding {
	inChart, isRemote := strings.CutPrefix(filepath.ToSlash(found.File), RemoteFolder+"/")
	if !isRemote {
		return found
	}
	spot := to.Object.Finding(finding.Rule{}, to.Path, "", "")
	found.Circumstances.ChartFile = inChart
	found.File, found.Line, found.Column = spot.File, spot.Line, spot.Column
	found.Excerpt, found.Rendered, found.Revision = spot.Excerpt, spot.Rendered, spot.Revision
	return found
}

// Relocating is Relocate for the findings that a Placer will make.
func Relocating(inner deploy.Placer, to manifest.Spot) deploy.Placer {
	return func(rule finding.Rule, message, hint string) finding.Finding {
		return Relocated(inner(rule, message, hint), to)
	}
}

// FetchedChart takes a remote chart from the store. If it is not to be had, it returns no files, and the unit's outcome.
func FetchedChart(
	store resolver.Resolver, reader *source.Reader, address remote.Chart,
) (source.Place, []artifact.File, deploy.Outcome) {
	archive, isFetched := store.Find(address)
	place := source.Place{Path: archive, Name: RemoteFolder}
	if !isFetched {
		return place, nil, deploy.Unchecked(deploy.NotFetched, address.String())
	}
	files, err := readArchive(reader, archive)
	if err != nil {
		err = fmt.Errorf("cannot read %s, the chart %s; delete it and fetch it again: %w", archive, address, err)
		return place, nil, deploy.Broken(err)
	}
	return place, files, deploy.Outcome{}
}
