package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
)

const (
	waveKey    = "argocd.argoproj.io/sync-wave"
	optionsKey = "argocd.argoproj.io/sync-options"
)

// phase is a part of a sync.
type phase int

const (
	preSync phase = iota
	mainSync
	postSync
	// afterwards is for the hooks that run when a sync fails or the Application goes.
	afterwards
)

var (
	argoHooks = map[string]phase{
		"PreSync": preSync, "Sync": mainSync, "PostSync": postSync,
		"SyncFail": afterwards, "PreDelete": afterwards, "PostDelete": afterwards,
	}
	helmHooks = map[string]phase{
		"pre-install": preSync, "pre-upgrade": preSync, "post-install": postSync, "post-upgrade": postSync,
		"pre-delete": afterwards, "post-delete": afterwards,
	}
)

// step is a wave of a phase.
type step struct {
	phase phase
	wave  int
}

func (s step) compare(other step) int {
	return cmp.Or(cmp.Compare(s.phase, other.phase), cmp.Compare(s.wave, other.wave))
}

func (s step) String() string {
	return fmt.Sprintf("wave %d of %s", s.wave, []string{"PreSync", "Sync", "PostSync", "a later phase"}[s.phase])
}

// task is an object with its place in a sync.
type task struct {
	object *manifest.Object
	id     cluster.ID
	step   step
	isHook bool
}

// taskOf reports false for an object that no sync applies, such as a test hook. A hook of several phases has the first.
func taskOf(object *manifest.Object) (t task, isApplied bool) {
	annotations := object.Annotations()
	t = task{object: object, step: step{phase: mainSync}}
	wave, err := strconv.Atoi(annotations[waveKey])
	if err != nil {
		wave, _ = strconv.Atoi(annotations["helm.sh/hook-weight"]) // The default is 0.
	}
	t.step.wave = wave
	argo, helm := splitList(annotations[manifest.ArgoHook]), splitList(annotations[manifest.HelmHook])
	if len(argo) == 0 && (len(helm) == 0 || slices.Equal(helm, []string{"crd-install"})) {
		return t, true
	}
	phases := phasesOf(argo, argoHooks)
	if len(phases) == 0 && !slices.Contains(argo, "Skip") {
		phases = phasesOf(helm, helmHooks)
	}
	if len(phases) == 0 {
		return t, false
	}
	t.isHook = true
	t.step.phase = slices.Min(phases)
	return t, true
}

func phasesOf(names []string, known map[string]phase) (phases []phase) {
	for _, name := range names {
		if found, isKnown := known[name]; isKnown {
			phases = append(phases, found)
		}
	}
	return phases
}

// inOrder follows Sort in gitops-engine/pkg/sync/sync_tasks.go: a Namespace or a CRD moves ahead of its first user.
func inOrder(tasks []task) []task {
	firstInNamespace, firstOfKind := map[string]step{}, map[schema.GroupKind]step{}
	slices.SortStableFunc(tasks, compareTasks)
	for _, t := range slices.Backward(tasks) {
		firstInNamespace[t.id.Namespace] = t.step
		firstOfKind[t.id.GroupKind] = t.step
	}
	for i, t := range tasks {
		var user step
		var isUsed bool
		switch t.id.GroupKind {
		case cluster.NamespaceKind:
			user, isUsed = firstInNamespace[t.id.Name]
		case cluster.CRDKind:
			defined := schema.GroupKind{Group: t.object.Text("spec", "group"), Kind: t.object.Text("spec", "names", "kind")}
			user, isUsed = firstOfKind[defined]
		}
		if isUsed && user.compare(t.step) < 0 {
			tasks[i].step = user
		}
	}
	slices.SortStableFunc(tasks, compareTasks)
	return tasks
}

func compareTasks(a, b task) int {
	byKind := cmp.Compare(rankOf(a.id.GroupKind), rankOf(b.id.GroupKind))
	return cmp.Or(a.step.compare(b.step), byKind, cmp.Compare(a.id.Name, b.id.Name))
}

// rankOf has Helm's order of kinds, which Argo CD's is taken from. A policy or a webhook needs a moment to take effect.
func rankOf(kind schema.GroupKind) int {
	switch rank := slices.Index(releaseutil.InstallOrder, kind.Kind); {
	case kind.Group == "admissionregistration.k8s.io":
		return len(releaseutil.InstallOrder) + 1
	case rank < 0 || strings.Contains(kind.Group, ".") && !catalog.IsBuiltInGroup(kind.Group):
		return len(releaseutil.InstallOrder)
	default:
		return rank
	}
}
