package builtin

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/manifest"
)

// patchAndWrite answers a client-side apply. For a create, old is nil.
func (e *endpoint) patchAndWrite(request apiserver.Request, old object) apiserver.Outcome {
	if errs := e.findUndecodable(request.Object); errs != nil {
		return refusal(errs...)
	}
	patched, err := e.patched(request, old)
	if err != nil {
		return apiserver.Outcome{PatchError: err}
	}
	updated, err := e.update(old, patched, request.Manager)
	if err != nil {
		return refusal(field.InternalError(nil, err))
	}
	outcome := newWrite(e, request, updated, old).run()
	outcome.Lost = lostItems(nil, request.Object, patched)
	return outcome
}

func (e *endpoint) patched(request apiserver.Request, old object) (map[string]any, error) {
	if old == nil {
		return request.Patched(nil, nil)
	}
	live, err := e.print(old.DeepCopyObject())
	if err != nil {
		return nil, err
	}
	versioned, err := e.scheme.New(e.kind)
	if err != nil {
		return nil, err
	}
	strategies, err := strategicpatch.NewPatchMetaFromStruct(versioned)
	if err != nil {
		return nil, err
	}
	return request.Patched(live, strategies)
}

// update decodes what a create or a patch has made, and notes who owns its fields.
func (e *endpoint) update(old object, written map[string]any, manager string) (object, error) {
	decoded, err := e.read(written)
	if err != nil {
		return nil, err
	}
	var live runtime.Object = old
	if old == nil {
		if live, err = e.scheme.New(e.kind); err != nil {
			return nil, err
		}
	}
	updated := e.fields.UpdateNoErrors(live.DeepCopyObject(), decoded, manager).(object)
	fixOwnerTimes(updated)
	if old != nil {
		return updated, nil
	}
	// A create makes up a uid whatever it is sent, and a name if it is asked to.
	updated.SetUID("")
	if updated.GetName() == "" && updated.GetGenerateName() != "" {
		updated.SetName(updated.GetGenerateName() + "xxxxx")
	}
	return updated, nil
}

// lostItems returns the items of lists that were written, and that a patch has left out or changed. It merges items by
// one key, so it cannot tell apart two ports with one number.
func lostItems(at manifest.Path, written, patched any) (lost []manifest.Path) {
	switch written := written.(type) {
	case map[string]any:
		entries, _ := patched.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(written)) {
			lost = append(lost, lostItems(at.Key(key), written[key], entries[key])...)
		}
	case []any:
		items, _ := patched.([]any)
		for i, item := range written {
			switch {
			case slices.ContainsFunc(items, func(other any) bool { return hasAll(other, item) }):
			case len(items) == len(written) && len(lostItems(at, item, items[i])) > 0:
				lost = append(lost, lostItems(at.Index(i), item, items[i])...)
			default:
				lost = append(lost, at.Index(i))
			}
		}
	}
	return lost
}

// hasAll reports whether a value has all that was written.
func hasAll(value, written any) bool {
	switch written := written.(type) {
	case nil:
		return true
	case map[string]any:
		entries, _ := value.(map[string]any)
		for key, entry := range written {
			if !hasAll(entries[key], entry) {
				return false
			}
		}
		return true
	case []any:
		return len(lostItems(nil, written, value)) == 0
	case float64:
		return value == written || value == int64(written)
	}
	return reflect.DeepEqual(value, written)
}
