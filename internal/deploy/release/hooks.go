package release

import (
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// deletes reports whether Helm deletes a hook's object at a moment. It never deletes a CRD.
func deletes(hook *helm.Object, policy helmrelease.HookDeletePolicy) bool {
	policies := hook.Hook.DeletePolicies
	if len(policies) == 0 {
		policies = []helmrelease.HookDeletePolicy{helmrelease.HookBeforeHookCreation}
	}
	return !hook.IsCRD() && slices.Contains(policies, policy)
}

func (d *deployment) runHooks(event helmrelease.HookEvent) {
	if d.isManaged() && d.release.settings.Managed.SkipHooks {
		return
	}
	hooks := d.rendering.Hooks(event)
	for _, hook := range hooks {
		if !hook.IsCRD() && !d.mapKind(hook, d.cluster) {
			continue
		}
		if deletes(hook, helmrelease.HookBeforeHookCreation) {
			d.deleteHook(hook, "deletes this %s before it runs the hook again")
		}
		d.checkRace(hook, event)
		d.checkJobPods(hook)
		d.applyObject(hook)
	}
	for _, hook := range hooks {
		if deletes(hook, helmrelease.HookSucceeded) {
			d.deleteHook(hook, "deletes this %s once the hook has succeeded")
		}
	}
}

// deleteHook reports data that was there before the upgrade. What a hook has just made is only scratch space.
func (d *deployment) deleteHook(hook *helm.Object, deed string) {
	id := d.identify(hook.Object)
	existing := d.before.Get(id)
	loss, holdsData := deploy.Loss(hook.Object)
	if !holdsData || existing == nil || existing.Origin.Guessed {
		d.cluster.Delete(id)
		return
	}
	if d.isUpgrade() {
		message := fmt.Sprintf("the upgrade "+deed+", and with it %s", hook.Kind(), loss)
		d.report(hook, rules.DataDeleted, message,
			"make it a regular object; or give it only helm.sh/hook-delete-policy: hook-failed, or run the hook only on install")
	}
}

// checkOtherHooks checks the hooks that run later, against the kinds that are there by then.
func (d *deployment) checkOtherHooks(covered ...helmrelease.HookEvent) {
	for _, hook := range d.rendering.Objects {
		if hook.Hook == nil || hook.IsCRD() || slices.ContainsFunc(covered, hook.RunsAt) {
			continue
		}
		w := d.write(hook)
		w.Alone = true
		answer := d.cluster.DryRun(w)
		if unknown := rules.UnknownAPI(hook.Object, d.cluster.Options().Version); !d.cluster.Serves(hook.GVK()) && len(unknown) > 0 {
			answer.Judged = true
			answer.Findings = unknown
		}
		if !hook.RunsAt(helmrelease.HookPreUpgrade) && !hook.RunsAt(helmrelease.HookPostUpgrade) {
			onlyWhenRun(answer.Findings, hook.Hook.Events[0])
		}
		if !answer.Judged {
			d.judged[d.identify(hook.Object)] = false
		}
		d.judge(hook, answer)
	}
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
