package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Chart is the files of a chart that Helm can load. It never changes, and is safe for concurrent use.
type Chart struct {
	// Place is the folder or archive.
	Place  source.Place
	loaded worker.Loaded
	// folder is where a person finds the files, and moved has the real places of those that were copied into it.
	folder source.Place
	moved  map[source.Place]source.Place
	links  links
}

// Load reads a chart's folder or archive.
func Load(ctx context.Context, reader *source.Reader, place source.Place) (*Chart, error) {
	// Helm refuses a pipe or a device among the files, but reads these two before it looks.
	for _, name := range []string{".helmignore", "Chart.yaml"} {
		if err := source.CheckRegular(place.Join(name).Path); err != nil {
			return nil, errors.New(place.Reword(err.Error()))
		}
	}
	// A child may have started in another working folder.
	path, err := filepath.Abs(reader.Open(place.Path))
	if err != nil {
		return nil, err
	}
	links := linksOutOf(place)
	loaded, err := worker.Read.Run(ctx, "read "+path, path)
	if sandbox.IsPastLimit(err) {
		return nil, err
	} else if err != nil {
		return nil, links.loadError(place, path, err)
	}
	c := &Chart{Place: place, loaded: loaded, folder: place, links: links.followed(loaded.Files)}
	if !place.IsFolder() {
		c.folder = place.Join(loaded.Name)
	}
	return c, nil
}

// LoadFiles reads a chart from the files of its folder, which may come from several places.
func LoadFiles(ctx context.Context, place source.Place, files []artifact.File) (*Chart, error) {
	c := &Chart{Place: place, folder: place, moved: map[source.Place]source.Place{}}
	own := make([]*common.File, len(files))
	for i, file := range files {
		own[i] = &common.File{Name: file.Path, Data: bytes.TrimPrefix(file.Data, []byte("\ufeff"))}
		c.moved[place.Join(file.Path)] = file.Place
	}
	c.loaded = worker.Loaded{Digest: worker.Digest(own), Files: own}
	loaded, err := worker.Load.Run(ctx, c.loaded.Digest, c.loaded.Digest, c.answerFiles())
	if err != nil {
		return nil, err
	}
	c.loaded = loaded
	c.loaded.Files = own
	return c, nil
}

// answerFiles is for a child that does not have the chart.
func (c *Chart) answerFiles() sandbox.Answer {
	return worker.AskFiles.AnsweredBy(func(string) ([]*common.File, error) { return c.loaded.Files, nil })
}

// Name returns the name in Chart.yaml.
func (c *Chart) Name() string {
	return c.loaded.Name
}

// IsLibrary reports whether the chart only holds helpers for others.
func (c *Chart) IsLibrary() bool {
	return c.loaded.IsLibrary
}

// placeOf returns where a person opens the file at a path in the chart.
func (c *Chart) placeOf(name string) source.Place {
	place := c.folder.Join(name)
	return cmp.Or(c.moved[place], place)
}

// ValuesSchemas returns the values.schema.json of the chart and of each unpacked subchart, by their paths in the chart.
func (c *Chart) ValuesSchemas() map[string]*manifest.File {
	schemas := map[string]*manifest.File{}
	for _, each := range c.loaded.Files {
		if !valuesSchemaPath.MatchString(each.Name) {
			continue
		}
		place := c.placeOf(each.Name)
		// Helm has loaded it, so it is within the limit on a file's size.
		if file, err := manifest.NewFile(place.Name, each.Data); err == nil {
			file.Revision = place.Revision
			schemas[each.Name] = file
		}
	}
	return schemas
}

var valuesSchemaPath = regexp.MustCompile(`^(charts/[^/]+/)*values\.schema\.json$`)

// Finding reports a mistake of the chart as a whole, at its Chart.yaml.
func (c *Chart) Finding(rule finding.Rule, message, hint string) finding.Finding {
	return chartFile{place: c.folder.Join("Chart.yaml")}.finding(rule, message, hint)
}
