package worker

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// Loaded is a chart that Helm takes.
type Loaded struct {
	Digest, Name string
	IsLibrary    bool
	// Files is set only by Read.
	Files []*common.File
}

// Digest returns what a chart with some files is known by.
func Digest(files []*common.File) string {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%q %d ", file.Name, len(file.Data))
		hash.Write(file.Data)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// kept holds the last charts that were loaded, the newest last. They never change.
var kept []keptChart

type keptChart struct {
	digest string
	chart  *helmchart.Chart
}

func keep(digest string, chart *helmchart.Chart) {
	// An upgrade needs two at a time.
	const mostKept = 2
	clear(tracedFiles)
	kept = append(kept, keptChart{digest, chart})
	kept = slices.Delete(kept, 0, max(len(kept)-mostKept, 0))
}

func read(path string) (Loaded, error) {
	chart, err := loader.Load(path)
	if err != nil {
		return Loaded{}, err
	}
	digest := Digest(chart.Raw)
	keep(digest, chart)
	loaded, err := describe(digest)
	loaded.Files = chart.Raw
	return loaded, err
}

func describe(digest string) (Loaded, error) {
	chart, err := chartOf(digest)
	if err != nil {
		return Loaded{}, err
	}
	return Loaded{Digest: digest, Name: chart.Name(), IsLibrary: chart.Metadata.Type == "library"}, nil
}

func chartOf(digest string) (*helmchart.Chart, error) {
	if index := slices.IndexFunc(kept, func(k keptChart) bool { return k.digest == digest }); index >= 0 {
		return kept[index].chart, nil
	}
	files, err := AskFiles.Ask(digest)
	if err != nil {
		return nil, err
	}
	buffered := make([]*archive.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Name, ModTime: file.ModTime, Data: file.Data}
	}
	chart, err := loader.LoadFiles(buffered)
	if err == nil {
		keep(digest, chart)
	}
	return chart, err
}

// copyOf returns a chart whose subcharts, metadata and lists of files can be changed. The files themselves are shared.
func copyOf(chart *helmchart.Chart) *helmchart.Chart {
	copied := *chart
	copied.Templates = slices.Clone(chart.Templates)
	copied.Metadata = new(*chart.Metadata)
	copied.Metadata.Dependencies = slices.Clone(chart.Metadata.Dependencies)
	for i, dependency := range copied.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}
	// Helm's loader leaves the subcharts in the order of a map.
	byName := func(a, b *helmchart.Chart) int { return strings.Compare(a.Name(), b.Name()) }
	copied.SetDependencies()
	for _, subchart := range slices.SortedStableFunc(slices.Values(chart.Dependencies()), byName) {
		copied.AddDependency(copyOf(subchart))
	}
	return &copied
}
