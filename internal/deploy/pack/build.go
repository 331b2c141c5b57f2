package pack

import (
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/suggest"
)

// GapsOf says what a kustomize build lacks. known has the gaps that only its deployer can explain.
func GapsOf(built kustomize.Output, known deploy.Outcome) (outcome deploy.Outcome) {
	if len(built.Remote) > 0 {
		outcome.Lacks(deploy.RemoteBase, suggest.List(built.Remote, 3))
	}
	outcome.Add(known)
	if built.IsPartial || built.Failed && (len(outcome.Gaps) == 0 || finding.HasError(built.Findings)) {
		outcome.Lacks(deploy.Failed, "")
	}
	for i := range outcome.Gaps {
		if built.Failed {
			outcome.Gaps[i].Extent = deploy.WholeUnit
		}
	}
	return outcome
}
