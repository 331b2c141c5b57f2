package flux

import (
	"cmp"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/cozystack/crdgate/internal/profile"
)

// actions lays the HelmRelease's settings over Flux's defaults, as newInstall and newUpgrade do in internal/action of
// helm-controller v1.6. It takes the method by which the release was last applied, if it has been.
func (r *HelmRelease) actions(defaults profile.Flux, last profile.Method) profile.Actions {
	install, upgrade := r.typed.GetInstall(), r.typed.GetUpgrade()
	actions := defaults.Actions()

	actions.Install.CreateNamespace = install.CreateNamespace
	actions.Install.CRDs = cmp.Or(profile.CRDPolicy(install.CRDs), actions.Install.CRDs)
	actions.Install.Hooks = !install.DisableHooks
	actions.Install.Schema = !install.DisableSchemaValidation
	actions.Install.Adopt = defaults.Adopt && !install.DisableTakeOwnership
	if install.ServerSideApply != nil {
		actions.Install.Method = profile.MethodOf(*install.ServerSideApply)
	}

	actions.Upgrade.CRDs = cmp.Or(profile.CRDPolicy(upgrade.CRDs), actions.Upgrade.CRDs)
	actions.Upgrade.Hooks = !upgrade.DisableHooks
	actions.Upgrade.Schema = !upgrade.DisableSchemaValidation
	actions.Upgrade.Adopt = defaults.Adopt && !upgrade.DisableTakeOwnership
	// A release keeps its method unless it is told.
	actions.Upgrade.Method = cmp.Or(last, actions.Install.Method)
	if mode := upgrade.ServerSideApply; mode == helmv2.ServerSideApplyEnabled || mode == helmv2.ServerSideApplyDisabled {
		actions.Upgrade.Method = profile.MethodOf(mode == helmv2.ServerSideApplyEnabled)
	}
	if defaults.Helm == profile.Helm3 {
		actions.Upgrade.Method = profile.ClientSide
	}
	actions.Upgrade.Replace = upgrade.Force && actions.Upgrade.Method == profile.ClientSide

	for _, action := range []*profile.Action{&actions.Install, &actions.Upgrade} {
		action.CRDMethod = action.Method
		action.PostRenderHooks = cmp.Or(profile.HookRendering(r.typed.Spec.PostRenderStrategy), action.PostRenderHooks)
	}
	return actions
}

// retriesForEver reports whether a failed apply is tried again. Under RetryOnFailure, the retry runs as an upgrade.
func (r *HelmRelease) retriesForEver(defaults profile.Flux) bool {
	install, upgrade := r.typed.GetInstall(), r.typed.GetUpgrade()
	if install.GetRetry(defaults.RetriesOnFailure) != nil {
		return upgrade.GetRetry(defaults.RetriesOnFailure) != nil || upgrade.GetRemediation().GetRetries() < 0
	}
	return install.GetRemediation().GetRetries() < 0
}

// mustPass reports whether Flux runs a test hook, and fails the release with it.
func (r *HelmRelease) mustPass(name string) bool {
	test := r.typed.GetTest()
	isExcused := r.typed.GetInstall().GetRemediation().MustIgnoreTestFailures(test.IgnoreFailures) &&
		r.typed.GetUpgrade().GetRemediation().MustIgnoreTestFailures(test.IgnoreFailures)
	filters := test.GetFilters()
	hasList := slices.ContainsFunc(filters, func(filter helmv2.Filter) bool { return !filter.Exclude })
	isChosen := !hasList || slices.Contains(filters, helmv2.Filter{Name: name})
	return test.Enable && !isExcused && isChosen && !slices.Contains(filters, helmv2.Filter{Name: name, Exclude: true})
}
