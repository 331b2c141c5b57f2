package flux

import (
	"cmp"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/cozystack/crdgate/internal/profile"
)

// actions lays the HelmRelease's settings over Flux's defaults, as newInstall and newUpgrade do in internal/action of
// helm-controller v1.6.
func (r *HelmRelease) actions(defaults profile.Flux) profile.Actions {
	install, upgrade := r.typed.GetInstall(), r.typed.GetUpgrade()
	actions := defaults.Actions()

	actions.Install.CreateNamespace = install.CreateNamespace
	actions.Install.CRDs = cmp.Or(profile.CRDPolicy(install.CRDs), actions.Install.CRDs)
	actions.Install.Hooks = !install.DisableHooks
	actions.Install.Schema = !install.DisableSchemaValidation
	if install.ServerSideApply != nil {
		actions.Install.Method = methodOf(*install.ServerSideApply)
	}

	actions.Upgrade.CRDs = cmp.Or(profile.CRDPolicy(upgrade.CRDs), actions.Upgrade.CRDs)
	actions.Upgrade.Hooks = !upgrade.DisableHooks
	actions.Upgrade.Schema = !upgrade.DisableSchemaValidation
	// A release keeps its method unless it is told.
	actions.Upgrade.Method = actions.Install.Method
	if mode := upgrade.ServerSideApply; mode == helmv2.ServerSideApplyEnabled || mode == helmv2.ServerSideApplyDisabled {
		actions.Upgrade.Method = methodOf(mode == helmv2.ServerSideApplyEnabled)
	}
	return actions
}

func methodOf(isServerSide bool) profile.Method {
	if isServerSide {
		return profile.ServerSide
	}
	return profile.ClientSide
}

// retriesForEver reports whether a failed apply is tried again. Under RetryOnFailure, the retry runs as an upgrade.
func (r *HelmRelease) retriesForEver() bool {
	install, upgrade := r.typed.GetInstall(), r.typed.GetUpgrade()
	if install.GetRetry(false) != nil {
		return upgrade.GetRetry(false) != nil || upgrade.GetRemediation().GetRetries() < 0
	}
	return install.GetRemediation().GetRetries() < 0
}
