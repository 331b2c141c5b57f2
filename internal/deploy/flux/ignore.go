package flux

import (
	"errors"
	"strconv"
	"strings"

	fluxkustomize "github.com/fluxcd/pkg/apis/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
)

// keepingIgnored returns an update that has what was written before in the fields that spec.ignore names.
func (o owner) keepingIgnored(object *manifest.Object, existing *cluster.Object) *manifest.Object {
	if len(o.ignored) == 0 {
		return object
	}
	kept := *object
	kept.Value = runtime.DeepCopyJSON(object.Value)
	for _, rule := range o.ignored {
		if rule.Target != nil && !selects(*rule.Target, object) {
			continue
		}
		for _, pointer := range rule.Paths {
			path := pathOf(pointer, object.Value)
			_, isWritten := path.Get(kept.Value)
			if old, wasWritten := path.Get(existing.Written.Value); isWritten && wasWritten && len(path) > 0 {
				path.Set(kept.Value, runtime.DeepCopyJSONValue(old))
			}
		}
	}
	return &kept
}

// selects reads a target as kustomize does, and so does Flux here.
func selects(target fluxkustomize.Selector, object *manifest.Object) bool {
	kind := resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind}
	id := resid.ResId{Gvk: kind, Name: target.Name, Namespace: target.Namespace}
	patterns, err := types.NewSelectorRegex(&types.Selector{ResId: id})
	byLabels, labelsErr := labels.Parse(target.LabelSelector)
	byAnnotations, annotationsErr := labels.Parse(target.AnnotationSelector)
	if errors.Join(err, labelsErr, annotationsErr) != nil {
		return false
	}
	typed, own := &unstructured.Unstructured{Object: object.Value}, object.GVK()
	return patterns.MatchGvk(resid.Gvk{Group: own.Group, Version: own.Version, Kind: own.Kind}) &&
		patterns.MatchName(typed.GetName()) && patterns.MatchNamespace(typed.GetNamespace()) &&
		byLabels.Matches(labels.Set(typed.GetLabels())) && byAnnotations.Matches(labels.Set(typed.GetAnnotations()))
}

// pathOf reads a JSON pointer into a value.
func pathOf(pointer string, value map[string]any) (path manifest.Path) {
	for _, token := range strings.Split(pointer, "/")[1:] {
		parent, _ := path.Get(value)
		_, isList := parent.([]any)
		if index, err := strconv.Atoi(token); isList && err == nil && index >= 0 {
			path = path.Index(index)
		} else {
			path = path.Key(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
		}
	}
	return path
}
