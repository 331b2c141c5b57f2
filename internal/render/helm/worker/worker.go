// Package worker runs Helm's code in the sandbox: it loads a chart, picks its subcharts, checks its values and renders it.
// A child keeps the last charts by their digests, and asks for the files of one that it does not have.
package worker

import (
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/cozystack/crdgate/internal/sandbox"
)

var worker = sandbox.NewWorker("helm")

// The jobs.
var (
	// Read loads the chart at a path, and Load that with a digest.
	Read    = sandbox.Define(worker, "read", read)
	Load    = sandbox.Define(worker, "load", describe)
	Resolve = sandbox.Define(worker, "resolve", outline)
	Render  = sandbox.Define(worker, "render", render)
)

// The questions.
const (
	// AskFiles takes the digest of a chart, and AskSchema the path that a $ref names.
	AskFiles  sandbox.Question[string, []*common.File] = "files"
	AskSchema sandbox.Question[string, []byte]         = "schema"
	AskLookup sandbox.Question[Lookup, Found]          = "lookup"
	// AskHas is asked only in a probe.
	AskHas sandbox.Question[APITest, bool] = "has"
)

func init() {
	commonutil.URNResolver = resolveFileURN
	worker.Serve()
}
