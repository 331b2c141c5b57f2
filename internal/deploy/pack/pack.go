// Package pack gathers the files of a chart for a controller: out of a source with its dependencies, or out of the store.
package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// errTooLarge stops a chart with more files than Helm would load.
var errTooLarge = fmt.Errorf("with its dependencies, it has more than the limit of %d files or %d MiB",
	archive.MaxChartTarEntryCount, sandbox.DefaultLimits.OutputBytes>>20)

// Chart builds a chart of a repository as Flux and Argo CD do: without what .helmignore names, and with the dependencies
// that charts/ lacks. If that fails, it returns nil and the unit's outcome.
func (p *Packer) Chart(name string, at deploy.Placer) ([]artifact.File, deploy.Outcome) {
	files, err := p.build(path.Clean("./" + name))
	switch {
	case errors.Is(err, errTooLarge):
		message := fmt.Sprintf("the build of chart %s was stopped: %v", name, err)
		return nil, deploy.Refused(at(rules.RenderLimit, message, "leave out what it does not need, with .helmignore"))
	case err != nil:
		message := fmt.Sprintf("the chart %s cannot be built: %v", name, err)
		hint := "correct the chart"
		if len(p.Missing) > 0 {
			hint = "its path starts at the root of the source"
		}
		return nil, deploy.Refused(at(rules.ChartRender, message, hint))
	case p.unfetched != "":
		return nil, deploy.Unchecked(deploy.NotFetched, p.unfetched)
	}
	return append([]artifact.File{}, files...), deploy.Outcome{}
}

// Packer builds one chart.
type Packer struct {
	// Deployer is what messages call the controller.
	Deployer string
	Resolver resolver.Resolver
	From     *artifact.Artifact
	Reader   *source.Reader
	// unfetched names a remote dependency that has not been fetched.
	unfetched string
	// Missing are the paths that the source lacks.
	Missing []string
	// files and bytes count what has been packed.
	files, bytes int
}

// count takes files that are to be packed, or the error of reading them.
func (p *Packer) count(files []artifact.File, err error) ([]artifact.File, error) {
	for _, file := range files {
		p.files++
		p.bytes += len(file.Data)
	}
	if p.files > archive.MaxChartTarEntryCount || p.bytes > sandbox.DefaultLimits.OutputBytes {
		return nil, errTooLarge
	}
	return files, err
}

// pack returns the files of a chart's folder or archive.
func (p *Packer) pack(folder string) ([]artifact.File, error) {
	if !p.From.IsDir(folder) {
		packed, err := p.From.Read(folder)
		if err != nil {
			p.Missing = append(p.Missing, folder)
			if reason := p.From.WhyAbsent(folder); reason != "" {
				return nil, fmt.Errorf("%s does not get %s: %s", p.Deployer, folder, reason)
			}
			return nil, fmt.Errorf("the source has nothing at %s", folder)
		}
		return p.count(unpack(packed.Data, packed.Place))
	}
	files, err := p.From.Files(folder)
	if err != nil {
		return nil, err
	}
	return p.count(withoutIgnored(files))
}

// MetadataOf returns nothing for a Chart.yaml that is missing or broken, which Helm then reports.
func MetadataOf(files []artifact.File) (metadata helmchart.Metadata) {
	if definition, err := Files(files).Read("Chart.yaml"); err == nil {
		_ = yaml.Unmarshal(definition.Data, &metadata)
	}
	metadata.Dependencies = slices.DeleteFunc(metadata.Dependencies, func(d *helmchart.Dependency) bool { return d == nil })
	return metadata
}

func unpack(data []byte, place source.Place) ([]artifact.File, error) {
	unpacked, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	files := make([]artifact.File, len(unpacked))
	for i, file := range unpacked {
		files[i] = artifact.File{Path: file.Name, Data: file.Data, Place: place.Join(file.Name)}
	}
	return files, err
}

// entryKind is as much of a file's information as Helm's ignore rules ask for.
type entryKind struct {
	fs.FileInfo
	isDir bool
}

func (e entryKind) IsDir() bool { return e.isDir }

func withoutIgnored(files []artifact.File) ([]artifact.File, error) {
	patterns, _ := Files(files).Read(ignore.HelmIgnore)
	ignored, err := ignore.Parse(bytes.NewReader(patterns.Data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	ignored.AddDefaults()
	return slices.DeleteFunc(files, func(file artifact.File) bool {
		for name := file.Path; name != "."; name = path.Dir(name) {
			if ignored.Ignore(name, entryKind{isDir: name != file.Path}) {
				return true
			}
		}
		return false
	}), nil
}

// Files are those of a chart.
type Files []artifact.File

// Read returns one of them. If there is none, the error is fs.ErrNotExist.
func (f Files) Read(name string) (artifact.File, error) {
	index := slices.IndexFunc(f, func(file artifact.File) bool { return file.Path == path.Clean(name) })
	if index < 0 {
		return artifact.File{}, fs.ErrNotExist
	}
	return f[index], nil
}

// Paths returns the paths of those beneath a folder, from there, sorted.
func (f Files) Paths(folder string) (paths []string, _ error) {
	for _, file := range f {
		if within, isWithin := strings.CutPrefix(file.Path, folder+"/"); isWithin || folder == "." {
			paths = append(paths, within)
		}
	}
	slices.Sort(paths)
	return paths, nil
}
