package flux

import (
	"context"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// composeValues returns nil if the values are not to be had. The outcome says what is wrong either way.
func (r *HelmRelease) composeValues(ctx context.Context, c *cluster.Cluster) (values map[string]any, outcome deploy.Outcome) {
	for i, from := range r.typed.Spec.ValuesFrom {
		id := cluster.ID{GroupKind: schema.GroupKind{Kind: from.Kind}, Namespace: r.typed.Namespace, Name: from.Name}
		place := deploy.At(r.object, valuesFromPath(i))
		switch source := c.Get(id); {
		case source == nil && from.Optional:
			// Its values count from the next reconciliation on.
			outcome.Needs = append(outcome.Needs, deploy.Need{Object: id, Effect: deploy.FailsAndRetries, Optional: true, Place: place})
		case source == nil:
			outcome.Add(deploy.Blocked(deploy.Need{Object: id, Effect: deploy.CannotRender, Place: place}))
		case !isKnown(source.Written):
			outcome.Add(deploy.Unchecked(deploy.UnknownValues, id.String()))
		default:
			c.Disclose(source.Value())
			if _, hasKey := dataOf(source)[from.GetValuesKey()]; !hasKey && from.Optional {
				message := fmt.Sprintf("%s has no key %q, and optional hides that, so its values are not used", id, from.GetValuesKey())
				outcome.Result.Report(place(rules.ValuesSource, message, "set valuesKey, or rename the key").AsWarning())
			}
		}
	}
	if outcome.IsOpaque() {
		return nil, outcome
	}
	values, err := chartutil.ChartValuesFromReferences(ctx, logr.Discard(), reader{cluster: c},
		r.typed.Namespace, r.typed.GetValues(), r.typed.Spec.ValuesFrom...)
	if err != nil {
		outcome.Add(deploy.Refused(r.valuesFailure(err)))
		return nil, outcome
	}
	return values, outcome
}

func valuesFromPath(i int) manifest.Path {
	return manifest.Keys("spec", "valuesFrom").Index(i).Key("name")
}

// valuesFailure leaves out the parser's own message, which may quote a Secret.
func (r *HelmRelease) valuesFailure(err error) finding.Finding {
	path := manifest.Keys("spec", "valuesFrom")
	failure, isReference := errors.AsType[*chartutil.ErrValuesReference](err)
	if !isReference {
		return r.object.Finding(rules.ValuesSource, path, "these values cannot be read", "correct the objects that it names")
	}
	for i, from := range r.typed.Spec.ValuesFrom {
		if from.Kind == failure.Kind && from.Name == failure.Name.Name && from.GetValuesKey() == failure.Key {
			path = valuesFromPath(i)
		}
	}
	problem, hint := "is not YAML that Helm takes as values", "correct it, or give it a targetPath if it is a single value"
	switch {
	case errors.Is(err, chartutil.ErrKeyNotFound):
		problem, hint = "is missing", "set valuesKey, or rename the key"
	case errors.Is(err, chartutil.ErrValueMerge):
		problem, hint = "cannot be put at its targetPath, where it is parsed like --set", "set literal: true"
	}
	message := fmt.Sprintf("the key %q of %s %s %s, so the release is never installed",
		failure.Key, failure.Kind, failure.Name, problem)
	return r.object.Finding(rules.ValuesSource, path, message, hint)
}

// reader lets Flux's code get ConfigMaps and Secrets from the model, which is all that it does with a client.
type reader struct {
	client.Client
	cluster *cluster.Cluster
}

func (r reader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := schema.GroupKind{Kind: "ConfigMap"}
	if _, isSecret := into.(*corev1.Secret); isSecret {
		kind.Kind = "Secret"
	}
	object := r.cluster.Get(cluster.ID{GroupKind: kind, Namespace: key.Namespace, Name: key.Name})
	if object == nil {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kind.Kind}, key.Name)
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"data": object.Value()["data"]}, into)
}
