package admission

import (
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/rules"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"

	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Ledger is what the objects of one kind use of the quotas of a namespace.
type Ledger struct {
	kind      schema.GroupKind
	evaluator quota.Evaluator
	// quotas have in their status what has been added.
	quotas []corev1.ResourceQuota
	// unseen is, for each quota, what its given status counts beyond the objects that have been added.
	unseen []corev1.ResourceList
}

// NewLedger returns one with the stored objects of a request's kind, or nil if its namespace has no quota.
func NewLedger(view View, request Request) *Ledger {
	if request.Namespace == "" {
		return nil
	}
	l := &Ledger{kind: request.Kind.GroupKind()}
	for _, stored := range view.Stored(schema.GroupKind{Kind: "ResourceQuota"}, request.Namespace) {
		decoded, err := builtin.Decode[corev1.ResourceQuota](stored.Read())
		if err != nil || stored.Written.IsMarked(manifest.Unknown, nil) {
			continue
		}
		l.unseen = append(l.unseen, decoded.Status.Used)
		decoded.Status = corev1.ResourceQuotaStatus{Hard: decoded.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range decoded.Spec.Hard {
			decoded.Status.Used[name] = resource.Quantity{}
		}
		l.quotas = append(l.quotas, *decoded)
	}
	if len(l.quotas) == 0 {
		return nil
	}
	l.evaluator = evaluatorOf(schema.GroupResource{Group: request.Kind.Group, Resource: request.Resource})
	for _, stored := range view.Stored(l.kind, request.Namespace) {
		// A Pod that has an owner is counted with its workload.
		if _, isOwned := manifest.Keys("metadata", "ownerReferences").Get(stored.Written.Value); !isOwned || l.kind.Kind != "Pod" {
			l.Add(stored.Read(), 1, stored.IsCounted)
		}
	}
	return l
}

func evaluatorOf(of schema.GroupResource) quota.Evaluator {
	var alias corev1.ResourceName
	switch of.String() {
	case "pods":
		return core.NewPodEvaluator(nil, clock.RealClock{})
	case "services":
		return core.NewServiceEvaluator(nil)
	case "persistentvolumeclaims":
		return core.NewPersistentVolumeClaimEvaluator(nil)
	case "configmaps", "secrets", "replicationcontrollers", "resourcequotas":
		alias = corev1.ResourceName(of.Resource)
	}
	return generic.NewObjectCountEvaluator(of, nil, alias)
}

// decode gives an object the type that its evaluator wants.
func (l *Ledger) decode(value map[string]any) (runtime.Object, error) {
	switch l.kind.String() {
	case "Pod":
		return builtin.Decode[corev1.Pod](value)
	case "Service":
		return builtin.Decode[corev1.Service](value)
	case "PersistentVolumeClaim":
		return builtin.Decode[corev1.PersistentVolumeClaim](value)
	}
	return &unstructured.Unstructured{Object: value}, nil
}

// Add counts some copies of an object. isCounted is as in Stored.
func (l *Ledger) Add(value map[string]any, copies int, isCounted bool) {
	l.eachMatch(value, copies, func(i int, usage corev1.ResourceList) {
		l.quotas[i].Status.Used = quota.Add(l.quotas[i].Status.Used, usage)
	})
	if isCounted {
		l.Forget(value, copies)
	}
}

// Forget takes some copies of an object out of what the given status of a quota counts.
func (l *Ledger) Forget(value map[string]any, copies int) {
	l.eachMatch(value, copies, func(i int, usage corev1.ResourceList) {
		l.unseen[i] = quota.SubtractWithNonNegativeResult(l.unseen[i], usage)
	})
}

// eachMatch passes what the copies use to visit, with the index of each quota that counts them.
func (l *Ledger) eachMatch(value map[string]any, copies int, visit func(int, corev1.ResourceList)) {
	object, err := l.decode(value)
	if err != nil || copies <= 0 {
		return
	}
	usage, _ := l.evaluator.Usage(object) // It has the right type.
	for name, quantity := range usage {
		quantity = quantity.DeepCopy()
		quantity.Mul(int64(copies))
		usage[name] = quantity
	}
	for i := range l.quotas {
		if matches, _ := l.evaluator.Matches(&l.quotas[i], object); matches {
			visit(i, usage)
		}
	}
}

// Fork returns a copy to add to.
func (l *Ledger) Fork() *Ledger {
	return &Ledger{kind: l.kind, evaluator: l.evaluator, quotas: slices.Clone(l.quotas), unseen: slices.Clone(l.unseen)}
}

// Check returns the quota's refusal of a request, or nil.
func (l *Ledger) Check(request Request) []rules.Decision {
	object, err := l.decode(request.Object())
	var old runtime.Object
	if err == nil && request.Old != nil {
		stored := request.Old()
		// Without one, the plugin takes the update for a create.
		manifest.Keys("metadata", "resourceVersion").Set(stored, "1")
		old, err = l.decode(stored)
	}
	if err != nil {
		return nil
	}
	quotas := slices.Clone(l.quotas)
	for i := range quotas {
		quotas[i].Status.Used = quota.Add(quotas[i].Status.Used, l.unseen[i])
	}
	if _, err := resourcequota.CheckRequest(quotas, request.attributes(object, old), l.evaluator, nil); err != nil {
		// It reads "exceeded quota: NAME, ..." or "failed quota: NAME: ...".
		_, rest, _ := strings.Cut(err.Error(), " quota: ")
		name, reason, _ := strings.Cut(rest, " ")
		return []rules.Decision{{By: "ResourceQuota " + strings.TrimRight(name, ",:"), Message: reason}}
	}
	return nil
}
