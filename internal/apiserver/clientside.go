package apiserver

import (
	"encoding/json"
	"errors"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
)

// Patched returns what a client-side apply makes of the live object, before the server decodes it. It takes the patch
// strategies of a built-in kind, or nil for a custom one.
func (r Request) Patched(live map[string]any, strategies strategicpatch.LookupPatchMeta) (patched map[string]any, err error) {
	if live == nil || r.Replace {
		return runtime.DeepCopyJSON(r.Object), nil
	}
	// Helm compares an object that it adopts with itself, and so removes nothing.
	earlier := r.Object
	if r.Earlier != nil && r.Earlier.Manager == r.Manager {
		earlier = r.Earlier.Object
	}
	original, originalErr := json.Marshal(earlier)
	modified, modifiedErr := json.Marshal(r.Object)
	current, currentErr := json.Marshal(live)
	if err := errors.Join(originalErr, modifiedErr, currentErr); err != nil {
		return nil, err
	}
	result, err := threeWayMerge(original, modified, current, strategies)
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(result, &patched)
	return patched, err
}

func threeWayMerge(original, modified, current []byte, strategies strategicpatch.LookupPatchMeta) ([]byte, error) {
	if strategies == nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(current, patch)
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, strategies, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, strategies)
}

// applyClientSide prunes before it validates, as the server does with all but a server-side apply.
func (v *customVersion) applyClientSide(applied *unstructured.Unstructured, request Request) Outcome {
	request.Object = applied.Object
	var live map[string]any
	if request.Stored != nil {
		stored := v.endpoint.readBack(request.Stored, applied.GetAPIVersion())
		rest.WipeObjectMetaSystemFields(stored)
		live = stored.Object
	}
	patched, err := request.Patched(live, nil)
	if err != nil {
		return Outcome{PatchError: err}
	}
	pruned, pruneErr := coerce(patched, v.endpoint.structural)
	if pruneErr != nil {
		return Outcome{Errors: field.ErrorList{pruneErr}}
	}
	var outcome Outcome
	if live == nil {
		outcome = v.endpoint.Create(patched)
	} else if outcome = v.endpoint.Update(live, patched); outcome.Stored == nil {
		outcome.Merged = patched
	}
	outcome.Pruned = append(outcome.Pruned, pruned...)
	return outcome
}
