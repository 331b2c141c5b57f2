package ready_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/ready"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestKeyFollowsTheReasonAndNotTheMessage(t *testing.T) {
	key := func(condition string) finding.Key {
		object := testkit.Object(t, "apiVersion: example.com/v1\nkind: App\nmetadata: {name: a}\n"+
			"status: {conditions: [{type: Ready, status: 'False', "+condition+"}]}")
		findings := ready.Check([]*manifest.Object{object})
		require.Len(t, findings, 1)
		return findings[0].Key()
	}
	failed := key("reason: InstallFailed, message: attempt 1")
	assert.Equal(t, failed, key("reason: InstallFailed, message: attempt 2"))
	assert.NotEqual(t, failed, key("reason: UpgradeFailed, message: attempt 1"))
}

func TestReadiness(t *testing.T) {
	const (
		release    = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n"
		repository = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: a, generation: 1}\n"
		crd        = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n"
		job        = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\n"
		deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a, generation: 1}\nspec: {replicas: 1}\n"
		named      = "metadata: {name: a, generation: 2}\n"
		isReady    = "{type: Ready, status: 'True'}"
	)
	for name, each := range map[string]struct{ object, reason string }{
		"available Deployment": {deployment + "status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, " +
			"availableReplicas: 1, conditions: [{type: Available, status: 'True'}]}", ""},
		"Deployment without pods": {deployment + "status: {observedGeneration: 1}", "LessReplicas"},
		"ConfigMap":               {"apiVersion: v1\nkind: ConfigMap\n" + named, ""},
		"finished Pod": {"apiVersion: v1\nkind: Pod\n" + named +
			"status: {phase: Succeeded, conditions: [{type: Ready, status: 'False', reason: PodCompleted}]}", ""},
		"failed Pod":     {"apiVersion: v1\nkind: Pod\n" + named + "status: {phase: Failed, reason: Evicted}", "Evicted"},
		"Alert":          {"apiVersion: notification.toolkit.fluxcd.io/v1beta3\nkind: Alert\n" + named, ""},
		"old Alert":      {"apiVersion: notification.toolkit.fluxcd.io/v1beta2\nkind: Alert\n" + named, "NoCondition"},
		"OCI repository": {repository + "spec: {type: oci}\nstatus: {observedGeneration: -1}", ""},
		"new repository": {repository + "spec: {}\nstatus: {observedGeneration: -1}", "NoCondition"},
		"release":        {release + named + "status: {conditions: [" + isReady + "]}", ""},
		"new release":    {release + named, "NoCondition"},
		"release in the bin": {release + "metadata: {name: a, deletionTimestamp: '2026-01-01T00:00:00Z'}\n" +
			"status: {conditions: [" + isReady + "]}", "Terminating"},
		"stalled release": {release + named +
			"status: {conditions: [" + isReady + ", {type: Stalled, status: 'True', reason: RetriesExceeded}]}", "RetriesExceeded"},
		"waiting release": {release + named + "status: {conditions: [{type: Reconciling, status: 'True', reason: Progressing}, " +
			"{type: Ready, status: 'False', reason: DependencyNotReady}]}", "DependencyNotReady"},
		"stale release":     {release + named + "status: {observedGeneration: 1, conditions: [" + isReady + "]}", "Stale"},
		"unreadable status": {release + named + "status: {conditions: 3}", "Unknown"},
		"refused names": {crd + "status: {conditions: [{type: Established, status: 'True'}, " +
			"{type: NamesAccepted, status: 'False', reason: ShortNamesConflict}]}", "ShortNamesConflict"},
		"running Job":  {job + "status: {startTime: '2026-01-01T00:00:00Z', active: 1}", "NoCondition"},
		"complete Job": {job + "status: {conditions: [{type: Complete, status: 'True'}]}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			reason := ""
			for _, found := range ready.Check([]*manifest.Object{testkit.Object(t, each.object)}) {
				reason = found.Cause
			}
			assert.Equal(t, each.reason, reason)
		})
	}
}

func TestAKindWhoseCRDHasNoStatusIsReady(t *testing.T) {
	note := testkit.Object(t, "{apiVersion: example.com/v1, kind: Note, metadata: {name: a}}")
	crd := testkit.Object(t, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.com}
spec: {group: example.com, names: {kind: Note}, versions: [{name: v1}]}
status: {conditions: [{type: Established, status: 'True'}]}`)
	assert.Len(t, ready.Check([]*manifest.Object{note}), 1)
	assert.Empty(t, ready.Check([]*manifest.Object{note, crd}))
}
