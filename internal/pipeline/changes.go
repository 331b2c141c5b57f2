package pipeline

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/plain/patched"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Changes is the step that applies the manifests at some paths over their old versions.
type Changes struct {
	Paths []string
	// Old is where the old versions are. If it is "", they are at the same paths of the base revision.
	Old string
	// Resources makes it apply more than the CRDs.
	Resources bool
	// Supplement is set when earlier steps have read the same files, so that only new findings count.
	Supplement bool
}

//nolint:unparam // The signature is that of Step.
func (s Changes) scenarios(ctx context.Context, r *run) ([]scenario, finding.Result, error) {
	updated := plain.Files{Resources: s.Resources}
	old := plain.Files{Resources: s.Resources}
	var errs []error
	paths := slices.Concat(s.Paths, r.removedPaths())
	if r.work.spares("changes", func(c *comparer) bool { return c.sameManifests(paths) }) {
		return nil, finding.Result{}, nil
	}
	if s.Old != "" {
		old.Inputs = []string{s.Old}
		old.Required = !r.plan.AllowEmpty
		old.Sources, errs = r.disk.Find(old.Inputs)
	} else {
		base, err := r.base.open(ctx, paths[0])
		if err != nil {
			return nil, finding.Result{}, err
		}
		var deletedErrs []error
		old.Sources, errs = base.Find(paths)
		old.Sources = slices.DeleteFunc(old.Sources, func(file source.File) bool { return r.isExcluded(file.Name) })
		updated.Elsewhere, deletedErrs = base.Deleted()
		errs = append(errs, deletedErrs...)
		// A path that only the revision has is a removal, not a mistake.
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return isMissing(path) && base.Has(path) })
	}
	files, newErrs := r.disk.Find(paths)
	updated.Sources = files
	if !s.Supplement {
		updated.Inputs = r.withoutExcluded(paths)
	}
	updated.Builder = patched.NewBuilder(updated.Sources)
	old.Builder = patched.NewBuilder(old.Sources)
	// With a side unread, everything would look added or removed.
	if err := errors.Join(append(errs, newErrs...)...); err != nil {
		return nil, finding.Result{}, err
	}
	upgrade := unitScenario{name: "the files", env: r.env(r.start), unit: updated, previous: old, onlyUpgrade: true}
	if r.plan.Changes != nil {
		return []scenario{upgrade, r.fileChangesOf(old, updated)}, finding.Result{}, nil
	}
	return []scenario{upgrade}, finding.Result{}, nil
}

// removedPaths returns the paths that the base revision's plan names, and that have been deleted since.
func (r *run) removedPaths() (paths []string) {
	if r.base.tree == nil {
		return nil
	}
	for _, step := range r.base.tree.plan.Steps {
		switch step := step.(type) {
		case Files:
			paths = append(paths, step.Paths...)
		case Charts:
			paths = append(paths, step.Paths...)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isMissing(path) || !r.base.revision.Has(path) })
}

func (s Changes) merge(total *finding.Result, own finding.Result) {
	if !s.Supplement {
		total.Add(own)
		return
	}
	// A chart's plain files are compared both as part of its release and as files.
	said := map[finding.Key]bool{}
	deleted := map[string]bool{}
	for _, f := range total.Findings {
		f.Unit = ""
		said[f.Key()] = true
		if f.Rule == rules.CRDDeleted.Name {
			deleted[f.Subject] = true
		}
	}
	total.Report(slices.DeleteFunc(own.Findings, func(f finding.Finding) bool {
		isSummedUp := rules.IsUpstreamChange(f) && isInChartsFolder(f.File, "charts")
		// Helm never deletes what crds/ held.
		isNoRemoval := f.Rule == rules.CRDRemoved.Name && (deleted[f.Subject] || isInChartsFolder(f.File, "crds"))
		return said[f.Key()] || isSummedUp || isNoRemoval
	})...)
	total.Notes = append(total.Notes, own.Notes...)
	total.Failures = append(total.Failures, own.Failures...)
}

// isInChartsFolder reports whether a file, which may be gone, is beneath a folder of some name in a chart.
func isInChartsFolder(file, name string) bool {
	for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == name && source.IsChartFolder(filepath.Dir(folder)) {
			return true
		}
	}
	return false
}
