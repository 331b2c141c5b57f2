package generate

import (
	"fmt"
	"io"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/cozystack/crdgate/generator"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/gotypes/check"
	"github.com/cozystack/crdgate/internal/gotypes/ignored"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/report"
)

// review is what crdgate-gen says about the Go beyond what controller-gen does. It changes no file, and no exit status.
type review struct {
	program  *gotypes.Program
	settings *config.Config
	// readsTypes is set if a generator makes or annotates schemas, and readsPackages if one writes any manifests.
	readsTypes, readsPackages bool
}

func newReview(runtime *genall.Runtime, loading *packages.Config, settings *config.Config) review {
	r := review{program: gotypes.Loaded(runtime.GenerationContext, loading), settings: settings}
	for _, each := range runtime.Generators {
		switch (*each).(type) {
		case crd.Generator, generator.Generator, schemapatcher.Generator:
			r.readsTypes = true
			r.readsPackages = true
		case rbac.Generator, webhook.Generator:
			r.readsPackages = true
		}
	}
	return r
}

// explainFailure names the fields behind errors that have no position.
func (r review) explainFailure(w io.Writer) {
	if !r.readsTypes {
		return
	}
	// The failure itself has been reported, and stands whatever goes wrong here.
	_ = parallel.Guard("the Go types", func() {
		for _, line := range r.program.As(gotypes.Newest).Culprits() {
			fmt.Fprintln(w, line)
		}
	})
}

// warn prints the findings that the configuration does not accept.
func (r review) warn(w io.Writer) {
	var result finding.Result
	err := parallel.Guard("the Go types", func() {
		if r.readsPackages {
			result.Report(ignored.InPackages(r.program)...)
		}
		if r.readsTypes {
			result.Report(check.Generated(r.program, kube.Newest)...)
		}
	})
	if err != nil {
		fmt.Fprintln(w, "warning:", err)
	}
	for i, found := range result.Findings {
		result.Findings[i].File, result.Findings[i].Line, result.Findings[i].Column = found.GoFile, found.GoLine, found.GoColumn
	}
	result = r.settings.Apply(result, nil)
	for i, found := range result.Findings {
		result.Findings[i] = found.AsWarning()
	}
	fmt.Fprintf(w, "%s", report.Brief(result.Findings))
}
