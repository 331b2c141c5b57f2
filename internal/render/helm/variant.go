package helm

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/source"
)

// Variant is a release that differs from another one.
type Variant struct {
	// Values are laid over the other's.
	Values map[string]any
	// Release is its name, or "" for the same.
	Release string
	// APIs are served besides those of the cluster, and each of Found finds a made-up object.
	APIs  []string
	Found []Lookup
	// IsExact is for a render whose findings are shown. Any other is traced, and may have the lines of an earlier one.
	IsExact bool
}

// With returns the chart with a variant's values. It may be called from several goroutines, if nothing else uses the chart.
func (r *Resolved) With(ctx context.Context, variant Variant) (varied *Resolved, err error) {
	values := r.values
	for _, own := range []*map[string]any{&values.Given, &values.Twin, &values.UnknownTwin, &values.Certain} {
		if *own != nil || own == &values.Given {
			*own = loader.MergeMaps(*own, variant.Values)
		}
	}
	if r.maySwitchSubcharts(variant.Values) {
		if varied, err = r.Resolve(ctx, r.inputs, values, r.input.KubeVersion); err != nil {
			return nil, err
		}
	} else {
		varied = new(*r)
		varied.values = values
		varied.input = inputOf(r.input.Digest, values.Given, r.input.KubeVersion)
		varied.valuesChecked = false
		varied.decoded.documents = map[documentKey]*Document{}
		varied.decoded.outputs = map[documentKey][]*Document{}
	}
	if !variant.IsExact {
		varied.decoded.inherited = r.decoded.documents
	}
	return varied, nil
}

func (r *Resolved) maySwitchSubcharts(values map[string]any) bool {
	return slices.ContainsFunc(r.switches, func(each worker.Switch) bool {
		_, isSet := manifest.Keys(each.Path...).Get(values)
		return isSet
	})
}

// Switches returns the values that turn subcharts on and off.
func (r *Resolved) Switches() []worker.Switch {
	return r.switches
}

// Request returns that of the variant, from that of the release.
func (v Variant) Request(request Request) Request {
	request.Measure = false
	request.Trace = !v.IsExact
	request.MoreAPIs = v.APIs
	request.Found = v.Found
	return request
}

// Source is what the chart or an enabled subchart says of its values.
type Source struct {
	// Prefix leads to its values among those of the chart.
	Prefix []string
	// IsPacked is set for a subchart in an archive, which is someone else's. Its values and schema are left out.
	IsPacked       bool
	Templates      []*Template
	Values, Schema []byte
	// Presets are the files in its ci/.
	Presets [][]byte
}

// Sources returns that of the chart first.
func (r *Resolved) Sources() (sources []Source) {
	contents := map[string][]byte{}
	for _, file := range r.loaded.Files {
		contents[file.Name] = file.Data
	}
	for _, p := range r.enabled {
		own := Source{
			Prefix:   strings.Split(p.fullPath, "/charts/")[1:],
			IsPacked: strings.Contains(p.within, ".tgz"),
			Values:   contents[path.Join(p.within, "values.yaml")],
			Schema:   contents[path.Join(p.within, "values.schema.json")],
		}
		for _, file := range p.templates {
			own.Templates = append(own.Templates, r.templates[path.Join(p.fullPath, file.name)])
		}
		slices.SortFunc(own.Templates, func(a, b *Template) int { return strings.Compare(a.Name, b.Name) })
		sources = append(sources, own)
	}
	sources[0].Presets = r.presets(contents)
	return sources
}

// presets also looks on disk, since .helmignore often leaves ci/ out.
func (r *Resolved) presets(contents map[string][]byte) (presets [][]byte) {
	files := map[string][]byte{}
	for name, data := range contents {
		if path.Dir(name) == "ci" {
			files[name] = data
		}
	}
	entries, _ := os.ReadDir(r.Place.Join("ci").Path) // Most charts have none.
	for _, entry := range entries {
		if file := r.Place.Join("ci/" + entry.Name()).Path; !source.LeadsOutside(file) {
			files["ci/"+entry.Name()], _ = r.inputs.Files.ReadFile(file) // One that cannot be read suggests nothing.
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if source.IsManifestName(name) {
			presets = append(presets, files[name])
		}
	}
	return presets
}

// Given returns the values that the chart has been given. They must not be changed.
func (r *Resolved) Given() map[string]any {
	return r.values.Given
}

// Subcharts returns the paths of those that are enabled, after the chart's own.
func (r *Resolved) Subcharts() (paths []string) {
	for _, p := range r.enabled {
		paths = append(paths, p.fullPath)
	}
	return paths
}
