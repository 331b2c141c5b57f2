package rules

import (
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

var immutableFieldRule = finding.Rule{
	Name: "immutable-field", Severity: finding.Error,
	About:   finding.AboutStored,
	Summary: "The server would create the object, but refuses to change the stored one into it.",
	Reason: "A selector, a `roleRef`, most of a StatefulSet's spec and a field with a CEL transition rule are examples. " +
		"A fresh install works, so only an upgrade shows it.",
}

// reportRefusedChange reports an error that a create of the same object does not get.
func (p *pass) reportRefusedChange(update exchange, err serverError) {
	if p.readsRemovedKey(err) {
		return
	}
	merged := update.outcome.Merged
	refused := update.refusedChanges(err.Error)
	if len(refused) == 0 {
		message := fmt.Sprintf("the API server refuses to update this %s: %s", p.noun, p.complaint(err))
		p.report(immutableFieldRule, err.path, message, p.changeHint(err.path), p.errorCause(err))
		return
	}
	var changes []change
	for _, path := range refused {
		each := change{written: p.writtenAlias(path.Counterpart(merged, p.value))}
		each.before, _ = path.Get(update.request.Stored)
		each.after, _ = path.Get(merged)
		if !p.isExplained(each.written) && !p.isChangedByMending(each.written) {
			changes = append(changes, each)
		}
	}
	if len(changes) == 0 {
		return
	}
	shown := max(slices.IndexFunc(changes, func(each change) bool { return p.has(each.written) }), 0)
	path := changes[shown].written
	message := fmt.Sprintf("the API server refuses to update this %s: %s", p.noun, p.describeChange(changes[shown]))
	// The author of a CEL rule has worded its reason for this field. A built-in kind's lists others, or says "immutable".
	if !p.builtIn && err.Detail != "" || strings.Contains(err.Detail, "allowVolumeExpansion") {
		message += " (" + err.Detail + ")"
	}
	var others []string
	for i, each := range changes {
		if i != shown {
			others = append(others, dotted(each.written))
		}
	}
	if len(others) > 0 {
		message += "; nor can it change " + suggest.List(others, 3)
	}
	if added := p.report(immutableFieldRule, path, message, p.changeHint(path)); added.found != nil {
		added.found.Circumstances.ServerSide = p.builtIn && path.Within(manifest.Keys("spec", "strategy"))
	}
	for _, each := range changes {
		p.explain(each.written)
	}
}

func (p *pass) isChangedByMending(path manifest.Path) bool {
	return slices.ContainsFunc(p.removed, func(removed manifest.Path) bool { return removed.Within(path) })
}

// change is one difference between the stored object and what an update would make of it.
type change struct {
	written       manifest.Path
	before, after any
}

func (p *pass) describeChange(c change) string {
	previous := p.options.Previous
	if p.isSecret(c.written) || previous != nil && previous.IsSecret(c.written.Counterpart(p.value, previous.Value)) {
		return dotted(c.written) + " cannot change"
	}
	if c.written.LastKey() == "clusterIP" && isMadeUp(c.before) {
		return fmt.Sprintf("%s cannot change from the address that it has to %s", dotted(c.written), describeSide(c.after))
	}
	return fmt.Sprintf("%s cannot change from %s to %s", dotted(c.written), describeSide(c.before), describeSide(c.after))
}

// isMadeUp reports whether a value is an address that crdgate gave a Service. Those are in a reserved range.
func isMadeUp(value any) bool {
	address, err := netip.ParseAddr(fmt.Sprint(value))
	return err == nil && netip.MustParsePrefix("240.0.0.0/4").Contains(address)
}

func describeSide(value any) string {
	const longest = 200
	described := manifest.Describe(value)
	switch value := value.(type) {
	case nil:
		return "unset"
	case string:
		if len(value) <= longest {
			return fmt.Sprintf("%q", value)
		}
	case []any:
		if described[0] != '[' {
			return fmt.Sprintf("a list of %d", len(value))
		}
	}
	return described
}

func (p *pass) changeHint(path manifest.Path) string {
	hint := p.waysOut(path)
	if p.options.Sender.Unrepeatable {
		hint += "; a value from randAlphaNum, now or the like is new in each render, so keep the stored one with lookup"
	}
	return hint
}

func (p *pass) waysOut(path manifest.Path) string {
	const keepOrRename = "keep the old value, or give the %s a new name, or delete it before the upgrade"
	ways := fmt.Sprintf(keepOrRename, p.noun)
	if !p.builtIn {
		return ways
	}
	isSelector := path.Within(manifest.Keys("spec", "selector"))
	switch {
	case p.noun == "Deployment" && path.Within(manifest.Keys("spec", "strategy")):
		return "the server has filled in rollingUpdate, which Recreate forbids and an apply cannot remove; " +
			"spell out rollingUpdate one release ahead, or " + ways
	case p.noun == "StatefulSet" && !isSelector:
		return ways + " with kubectl delete --cascade=orphan, which leaves its pods running"
	case isSelector && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}, p.noun):
		return ways + "; kubectl delete --cascade=orphan leaves its pods running, and those that no longer match are yours to delete"
	case p.noun == "PersistentVolumeClaim" || p.noun == "PersistentVolume":
		return fmt.Sprintf("keep the old value, or copy the data to a new %s; deleting this one can delete its data", p.noun)
	case p.noun == "Job":
		return ways + ", as Helm does with a hook"
	case p.noun == "ConfigMap" || p.noun == "Secret" && path.LastKey() != "type":
		return `the stored one has "immutable: true"; ` + ways
	}
	return ways
}

// refusedChanges returns the paths in the merged object of the differences that cause an error.
func (e exchange) refusedChanges(err *field.Error) []manifest.Path {
	all := differences(nil, e.request.Stored, e.outcome.Merged)
	scope := ResourceErrorPath(err, e.outcome.Merged)
	isInScope := func(path manifest.Path) bool { return path.Within(scope) || scope.Within(path) }
	for len(scope) > 0 && !slices.ContainsFunc(all, isInScope) {
		scope = scope.Parent()
	}
	suspects := slices.DeleteFunc(all, func(path manifest.Path) bool { return !isInScope(path) })
	if len(suspects) <= 1 {
		return suspects
	}
	guilty := slices.DeleteFunc(slices.Clone(suspects), func(path manifest.Path) bool { return !e.isRefusedAlone(path, err) })
	if len(guilty) == 0 {
		return suspects
	}
	return guilty
}

// isRefusedAlone sends the update again, over an object that differs from its result only at one path.
func (e exchange) isRefusedAlone(path manifest.Path, err *field.Error) bool {
	stored := runtime.DeepCopyJSON(e.outcome.Merged)
	for _, restored := range []manifest.Path{path, manifest.Keys("metadata", "managedFields")} {
		if old, had := restored.Get(e.request.Stored); had {
			restored.Set(stored, old)
		} else {
			restored.Delete(stored)
		}
	}
	trial := e.request
	trial.Stored = stored
	trial.Force = true
	return slices.ContainsFunc(e.kind.Apply(trial).Errors, func(other *field.Error) bool { return isSameComplaint(err, other) })
}

// serverOwned are the fields that differ between two forms of an object without anyone having changed them.
var serverOwned = sets.New(".apiVersion", ".status", ".metadata.managedFields", ".metadata.generation",
	".metadata.resourceVersion", ".metadata.uid", ".metadata.creationTimestamp")

// differences returns the deepest paths at which two values differ.
func differences(at manifest.Path, before, after any) (paths []manifest.Path) {
	if reflect.DeepEqual(before, after) || serverOwned.Has(at.String()) {
		return nil
	}
	oldEntries, wasMap := before.(map[string]any)
	newEntries, isMap := after.(map[string]any)
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	switch {
	case wasMap && isMap:
		keys := sets.KeySet(oldEntries).Insert(slices.Collect(maps.Keys(newEntries))...)
		for _, key := range sets.List(keys) {
			paths = append(paths, differences(at.Key(key), oldEntries[key], newEntries[key])...)
		}
	case len(oldItems) > 0 && len(oldItems) == len(newItems):
		for i := range oldItems {
			paths = append(paths, differences(at.Index(i), oldItems[i], newItems[i])...)
		}
	default:
		return []manifest.Path{at}
	}
	return paths
}
