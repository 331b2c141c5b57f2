package generator

import (
	"errors"
	"fmt"
	"go/token"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/atomicfile"
	"github.com/cozystack/crdgate/internal/generate/output"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/gotypes/dropdowns"
	"github.com/cozystack/crdgate/markers"
	"github.com/cozystack/crdgate/markers/options"
)

// Generator writes the annotations. Its exported fields are the arguments of crdgate-gen's "options".
type Generator struct {
	// Format is fields (the default), source or both.
	Format string `marker:",optional"`
	// Manifests is a folder whose CRDs are annotated in place.
	Manifests string `marker:",optional"`
	// Sources, if any, are the only sources that markers may name.
	Sources []string `marker:",optional"`

	crd *crd.Generator
}

var (
	_ genall.Generator         = Generator{}
	_ genall.NeedsTypeChecking = Generator{}
	_ genall.HasHelp           = Generator{}
)

// WithCRD returns a generator to use in place of the stock one: it writes the same, plus the annotations.
func (g Generator) WithCRD(stock crd.Generator) Generator {
	g.crd = &stock
	return g
}

// CheckFilter implements genall.NeedsTypeChecking.
func (Generator) CheckFilter() loader.NodeFilter {
	return crd.Generator{}.CheckFilter()
}

// RegisterMarkers adds the stock CRD markers and +cozystack:options.
func (Generator) RegisterMarkers(into *ctmarkers.Registry) error {
	return errors.Join(crd.Generator{}.RegisterMarkers(into), markers.Register(into))
}

// Help returns what controller-gen -h prints.
func (Generator) Help() *ctmarkers.DefinitionHelp {
	return &ctmarkers.DefinitionHelp{
		DetailedHelp: ctmarkers.DetailedHelp{
			Summary: "turns +cozystack:options markers into annotations on CRDs.",
			Details: "The crd generator does so by itself; this adjusts it, or annotates existing manifests.",
		},
		FieldHelp: map[string]ctmarkers.DetailedHelp{
			"Format":    {Summary: "is fields (the default), source or both."},
			"Manifests": {Summary: "is a folder whose CRDs are annotated in place, with no other byte changed."},
			"Sources":   {Summary: "are the only sources that markers may name, as a;b."},
		},
	}
}

// Generate implements genall.Generator. It writes only if all markers and packages are without error.
func (g Generator) Generate(ctx *genall.GenerationContext) error {
	if _, err := options.ParseFormat(g.Format); err != nil {
		return fmt.Errorf("options: %w", err)
	}
	if g.crd == nil && g.Manifests == "" {
		return errors.New("options has nothing to annotate: add the crd generator, or options:manifests=DIR")
	}
	// crdgate-gen stages all its generators together, and commits them itself.
	staged, shared := ctx.OutputRule.(*output.Staged)
	if !shared {
		staged = &output.Staged{Rule: ctx.OutputRule, Batch: &atomicfile.Batch{}}
	}
	r := &run{settings: g, output: staged, annotated: map[*dropdowns.Kind]bool{}}
	r.Tracer = dropdowns.Tracer{Context: ctx, Sources: g.Sources, Format: options.Format(g.Format)}
	r.ReadsUnexported = g.crd != nil && !ptr.Deref(g.crd.IgnoreUnexportedFields, false)
	r.annotate()
	for _, warning := range r.Warnings.Lines() {
		fmt.Fprintln(os.Stderr, warning)
	}
	if err := r.Problems.Err(); err != nil || shared {
		return err
	}
	if err := staged.Batch.Commit(); err != nil {
		return err
	}
	return staged.Flush()
}

// run is the state of one Generate.
type run struct {
	dropdowns.Tracer
	settings Generator
	output   *output.Staged
	kinds    dropdowns.Kinds
	// annotated holds the kinds of which a manifest has been seen.
	annotated map[*dropdowns.Kind]bool
}

func (r *run) annotate() {
	hasMarkers := r.FindMarkers()
	// The stock generator would report each malformed marker again, and then fail on all that follows.
	if len(r.Problems) > 0 || r.packagesFailed() {
		return
	}
	generated := r.runStock()
	if len(r.Problems) > 0 || r.packagesFailed() {
		return
	}
	if hasMarkers || r.settings.Manifests != "" {
		r.kinds = r.Trace()
		if r.packagesFailed() {
			return
		}
	}
	for _, item := range generated {
		r.stage(item)
	}
	if r.settings.Manifests != "" {
		r.annotateManifests()
	}
}

// packagesFailed applies the test of genall.Runtime.Run, which prints those errors later.
func (r *run) packagesFailed() bool {
	for _, pkg := range gotypes.WithImports(r.Context.Roots) {
		if slices.ContainsFunc(pkg.Errors, func(err packages.Error) bool { return err.Kind != packages.TypeError }) {
			r.Problems.Add(token.Position{}, "nothing was written, because of errors in the Go packages")
			return true
		}
	}
	return false
}
