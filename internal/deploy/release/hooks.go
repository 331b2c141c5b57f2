package release

import (
	"context"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// deletes reports whether Helm deletes a hook's object at a moment. It never deletes a CRD.
func deletes(hook *helm.Object, policy helmrelease.HookDeletePolicy) bool {
	policies := hook.Hook.DeletePolicies
	if len(policies) == 0 {
		policies = []helmrelease.HookDeletePolicy{helmrelease.HookBeforeHookCreation}
	}
	return !hook.IsCRD() && slices.Contains(policies, policy)
}

func (d *deployment) runHooks(ctx context.Context, event helmrelease.HookEvent) {
	if !d.action.Hooks {
		return
	}
	hooks := d.rendering.Hooks(event)
	d.apply(ctx, hooks, func(hook *helm.Object) bool { return d.prepareHook(hook, event) }, d.checkHookPods)
	for _, hook := range hooks {
		if deletes(hook, helmrelease.HookSucceeded) {
			d.deleteHook(hook, "deletes this %s once the hook has succeeded")
		}
	}
}

// prepareHook does what comes before a hook is created, and reports whether Helm gets that far.
func (d *deployment) prepareHook(hook *helm.Object, event helmrelease.HookEvent) bool {
	if !hook.IsCRD() && !d.mapKind(hook, d.cluster) {
		return false
	}
	if deletes(hook, helmrelease.HookBeforeHookCreation) {
		d.deleteHook(hook, "deletes this %s before it runs the hook again")
	} else if d.action.Method == profile.ClientSide && d.isUpgrade() && d.cluster.Get(d.identify(hook.Object)) != nil {
		message := fmt.Sprintf("this %s is still there when its hook runs, and client-side apply only creates a hook", hook.Kind())
		d.report(hook, rules.ApplyOrder, message, "add before-hook-creation to its helm.sh/hook-delete-policy")
	}
	d.checkRace(hook, event)
	return true
}

// deleteHook reports data that was there before the upgrade. What a hook has just made is only scratch space.
func (d *deployment) deleteHook(hook *helm.Object, deed string) {
	id := d.identify(hook.Object)
	existing := d.before.Get(id)
	loss, holdsData := deploy.Loss(hook.Object)
	if !holdsData || existing == nil || existing.IsAssumed() {
		d.cluster.Delete(id)
		return
	}
	if d.isUpgrade() {
		d.cluster.Doom(existing)
		message := fmt.Sprintf("the upgrade "+deed+", and with it %s", hook.Kind(), loss)
		d.report(hook, rules.DataDeleted, message,
			"make it a regular object; or give it only helm.sh/hook-delete-policy: hook-failed, or run the hook only on install")
	}
}

// checkOtherHooks checks the hooks that run later, against the kinds that are there by then.
func (d *deployment) checkOtherHooks(ctx context.Context, covered ...helmrelease.HookEvent) {
	hooks := slices.DeleteFunc(slices.Clone(d.rendering.Objects), func(hook *helm.Object) bool {
		return hook.Hook == nil || hook.IsCRD() || slices.ContainsFunc(covered, hook.RunsAt)
	})
	d.applier.Apply(ctx, deploy.Batch{
		Objects: manifestsOf(hooks),
		Request: func(i int) (cluster.Write, bool) {
			w := d.write(hooks[i])
			w.Alone = true
			w.DryRun = true
			return w, true
		},
		Review: func(i int, answer cluster.Answer) {
			if hook := hooks[i]; !d.runsLater(hook) {
				onlyWhenRun(answer.Findings, hook.Hook.Events[0])
			}
			if d.isUpgrade() && finding.HasError(answer.Findings) {
				d.blameStaleFolder(hooks[i], answer.Findings)
			}
		},
	})
}

// runsLater reports whether the deployer itself runs a hook, in an upgrade or a test.
func (d *deployment) runsLater(hook *helm.Object) bool {
	settings := d.release.settings
	isForUpgrade := hook.RunsAt(helmrelease.HookPreUpgrade) || hook.RunsAt(helmrelease.HookPostUpgrade)
	isTest := hook.RunsAt(helmrelease.HookTest) && settings.MustPass != nil && settings.MustPass(hook.Name())
	return isForUpgrade && settings.Actions.Upgrade.Hooks || isTest
}

// onlyWhenRun lowers the findings of a hook that no install or upgrade runs.
func onlyWhenRun(findings []finding.Finding, event helmrelease.HookEvent) {
	for i, found := range findings {
		if found.Severity == finding.Error {
			found.Circumstances.Hook = string(event)
			findings[i] = found.AsWarning()
		}
	}
}

// checkUnknownHooks leaves CRDs to checkUnappliedCRDs.
func (d *deployment) checkUnknownHooks() {
	for _, object := range d.rendering.Objects {
		path := manifest.Keys("metadata", "annotations", helmrelease.HookAnnotation)
		if object.Role != helm.InUnknownHook || object.IsCRD() || object.IsMarked(manifest.Unknown, path) {
			continue
		}
		written := object.Annotations()[helmrelease.HookAnnotation]
		message := fmt.Sprintf("Helm does not know the hook %q, and skips this %s without a word", written, object.Kind())
		events := []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete",
			"pre-rollback", "post-rollback", "test"}
		d.outcome.Result.Report(object.Finding(rules.UnknownHook, path, message, suggest.Choices(written, "events", events)))
	}
}
