package flux

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/fluxcd/pkg/chartutil"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"helm.sh/helm/v4/pkg/chart/common"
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

// packChart builds a chart of a GitRepository as source-controller does: without what .helmignore names, and
// with the dependencies that charts/ lacks.
func (p *packer) packChart(spec sourcev1.HelmChartSpec, at deploy.Placer) (*chart, deploy.Outcome) {
	folder := path.Clean("./" + spec.Chart)
	files, err := p.build(folder)
	switch {
	case errors.Is(err, errTooLarge):
		message := fmt.Sprintf("the build of chart %s was stopped: %v", spec.Chart, err)
		return nil, deploy.Refused(at(rules.RenderLimit, message, "leave out what it does not need, with .helmignore"))
	case err != nil:
		message := fmt.Sprintf("the chart %s cannot be built: %v", spec.Chart, err)
		hint := "correct the chart"
		if len(p.missing) > 0 {
			hint = "its path starts at the root of the source"
		}
		return nil, deploy.Refused(at(rules.ChartRender, message, hint))
	case p.unfetched != "":
		return nil, deploy.Unchecked(deploy.NotFetched, p.unfetched)
	}
	packed := &chart{place: p.from.PlaceOf(folder), files: files}
	if spec.ReconcileStrategy == sourcev1.ReconcileStrategyRevision {
		packed.tracks = tracksCommit
	} else {
		// A change of the HelmChart's own spec has it packed again too.
		packed.pinnedVersion = fmt.Sprint(metadataOf(files).Version, folder, spec.ValuesFiles)
	}
	return packed, deploy.Outcome{}
}

type packer struct {
	resolver resolver.Resolver
	from     *artifact.Artifact
	reader   *source.Reader
	// unfetched names a remote dependency that has not been fetched.
	unfetched string
	// missing are the paths that the source lacks.
	missing []string
	// files and bytes count what has been packed.
	files, bytes int
}

// count takes files that are to be packed, or the error of reading them.
func (p *packer) count(files []artifact.File, err error) ([]artifact.File, error) {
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
func (p *packer) pack(folder string) ([]artifact.File, error) {
	if !p.from.IsDir(folder) {
		packed, err := p.from.Read(folder)
		if err != nil {
			p.missing = append(p.missing, folder)
			if reason := p.from.WhyAbsent(folder); reason != "" {
				return nil, fmt.Errorf("Flux does not get %s: %s", folder, reason) //nolint:staticcheck // Flux is a name.
			}
			return nil, fmt.Errorf("the source has nothing at %s", folder)
		}
		return p.count(unpack(packed.Data, packed.Place))
	}
	files, err := p.from.Files(folder)
	if err != nil {
		return nil, err
	}
	return p.count(withoutIgnored(files))
}

// metadataOf returns nothing for a Chart.yaml that is missing or broken, which Helm then reports.
func metadataOf(files []artifact.File) (metadata helmchart.Metadata) {
	if definition, err := (&chart{files: files}).read("Chart.yaml"); err == nil {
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
	patterns, _ := (&chart{files: files}).read(ignore.HelmIgnore)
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

func (c *chart) read(name string) (artifact.File, error) {
	index := slices.IndexFunc(c.files, func(file artifact.File) bool { return file.Path == path.Clean(name) })
	if index < 0 {
		return artifact.File{}, fs.ErrNotExist
	}
	return c.files[index], nil
}

// useValuesFiles puts the merged files in the place of values.yaml, which then counts only if it is one of them.
func (c *chart) useValuesFiles(spec sourcev1.HelmChartSpec, read func(path string) (artifact.File, error)) error {
	if len(spec.ValuesFiles) == 0 {
		return nil
	}
	if _, err := c.read("values.yaml"); err != nil {
		return errors.New("valuesFiles replaces the chart's values.yaml, and it has none")
	}
	c.hasValuesFiles = true
	merged := artifact.File{Path: "values.yaml", Place: c.place.Join("values.yaml")}
	values := map[string]any{}
	for _, name := range spec.ValuesFiles {
		file, err := read(path.Clean("./" + name))
		if err != nil && spec.IgnoreMissingValuesFiles {
			continue
		} else if err != nil {
			return fmt.Errorf("there is no values file %s", name)
		}
		own, err := common.ReadValues(file.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		values = chartutil.MergeMaps(values, own)
	}
	merged.Data, _ = yaml.Marshal(values) // It has just been decoded.
	c.files = append(slices.DeleteFunc(c.files, func(file artifact.File) bool { return file.Path == merged.Path }), merged)
	return nil
}
