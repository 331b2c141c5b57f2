package generator

import (
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/gotypes/dropdowns"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/manifest/edit"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/markers/options"
)

// annotateManifests edits the CRDs under Manifests, as they will be once this run's other files are written.
func (r *run) annotateManifests() {
	clear(r.annotated)
	for _, input := range r.manifestSources() {
		data, pending := r.output.Batch.Pending(input.Name)
		if !pending {
			var err error
			data, err = input.Bytes()
			if err != nil {
				r.Problems.AddError(source.Unreadable(input.Name, err))
			}
		}
		if edited, changed := r.annotateFile(input.Name, data); changed {
			r.output.Batch.Edit(input.Name, data, edited)
			r.warnOfRemovals(input.Name, data, edited)
		}
	}
	for _, groupKind := range r.sortedKinds() {
		if first, marked := r.kinds[groupKind].FirstMarker(); marked && !r.annotated[r.kinds[groupKind]] {
			r.Problems.Add(token.Position{}, fmt.Sprintf("%s: %s has markers, but no manifest under %s; "+
				"generate its CRD first, or narrow paths",
				dropdowns.Relative(first), groupKind, r.settings.Manifests))
		}
	}
}

func (r *run) sortedKinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(r.kinds), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) })
}

func (r *run) manifestSources() []source.File {
	folder := filepath.Clean(r.settings.Manifests)
	if folder == "-" {
		folder = "./-"
	}
	sources, errs := source.Finder{}.Find([]string{folder})
	onDisk := map[string]bool{}
	for _, input := range sources {
		onDisk[source.RealPath(input.Name)] = true
	}
	for _, path := range r.output.Batch.Paths() {
		if !onDisk[path] && source.IsManifestName(path) && source.Within(path, folder) {
			sources = append(sources, source.FromBytes(path, nil))
		}
	}
	for _, err := range errs {
		// The crd generator may be about to create the folder.
		if len(onDisk) > 0 || len(sources) == 0 || !errors.Is(err, fs.ErrNotExist) {
			r.Problems.AddError(err)
		}
	}
	return sources
}

// annotateFile touches only CRDs whose kinds are in the packages: of the others it knows nothing.
func (r *run) annotateFile(name string, data []byte) (edited []byte, changed bool) {
	text, err := manifest.NewFile(name, data)
	if err != nil || !manifest.MentionsCRD(text.Text) {
		r.Problems.AddError(err)
		return data, false
	}
	file := edit.Open(text, data)
	r.reportUnreadable(file)
	for _, object := range file.Objects {
		k := r.kinds[schema.GroupKind{Group: object.Text("spec", "group"), Kind: object.Text("spec", "names", "kind")}]
		if k == nil || !object.IsCRD() {
			continue
		}
		r.annotated[k] = true
		_, marked := k.FirstMarker()
		hasOptions := slices.ContainsFunc(slices.Collect(maps.Keys(object.Annotations())), options.IsKey)
		if !marked && !hasOptions {
			continue
		}
		if crd, err := decode.Defaulted(object); err != nil {
			r.Problems.AddError(err)
		} else if annotations, known := r.AnnotationsFor(k, crd); known {
			file.Annotate(object, annotations, options.IsKey)
		}
	}
	edited, err = file.Bytes()
	r.Problems.AddError(err)
	return edited, file.Changed()
}

// reportUnreadable refuses a document that does not parse, such as a template, if it needs editing.
func (r *run) reportUnreadable(file *edit.File) {
	for _, unreadable := range file.Unreadable {
		text := unreadable.Document.Text
		if !manifest.LooksLikeCRD(text) {
			continue
		}
		for _, groupKind := range r.sortedKinds() {
			k := r.kinds[groupKind]
			_, marked := k.FirstMarker()
			namesKind := regexp.MustCompile(`kind"?\s*:\s*["']?` + regexp.QuoteMeta(groupKind.Kind) + `\b`)
			needsEditing := marked || strings.Contains(text, "options.cozystack.io/")
			if needsEditing && strings.Contains(text, groupKind.Group) && namesKind.MatchString(text) {
				r.annotated[k] = true
				r.Problems.AddError(fmt.Errorf("the CRD of %s cannot be edited safely: %w; "+
					"if it is a template, keep the CRD in a plain file that the template includes", groupKind, unreadable))
			}
		}
	}
}
