package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// composeValues gives none if the values are not to be had. The outcome says what is wrong either way.
func (r *HelmRelease) composeValues(ctx context.Context, c *cluster.Cluster) (values helm.Values, outcome deploy.Outcome) {
	read := map[string]*manifest.Object{}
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
			object := c.Read(source)
			read[from.Kind+"/"+from.Name] = object
			if _, hasKey := manifest.DataOf(object.Value)[from.GetValuesKey()]; !hasKey && from.Optional {
				message := fmt.Sprintf("%s has no key %q, and optional hides that, so its values are not used", id, from.GetValuesKey())
				outcome.Result.Report(place(rules.ValuesSource, message, "set valuesKey, or rename the key").AsWarning())
			}
		}
	}
	if outcome.IsOpaque() {
		return values, outcome
	}
	composed, err := r.compose(ctx, r.typed.GetValues(), read, func(source *manifest.Object) map[string]any { return source.Value })
	if err != nil || composed.Problem != worker.NoProblem {
		outcome.Add(deploy.Refused(r.valuesFailure(composed, err)))
		return values, outcome
	}
	return helm.Values{Given: composed.Values, Twin: r.twinValues(ctx, composed.Values, read)}, outcome
}

func (r *HelmRelease) compose(
	ctx context.Context, inline map[string]any, read map[string]*manifest.Object, valueOf func(*manifest.Object) map[string]any,
) (worker.Composed, error) {
	sources := worker.Sources{Inline: inline, References: r.typed.Spec.ValuesFrom, Data: map[string]map[string]any{}}
	for name, source := range read {
		sources.Data[name], _ = valueOf(source)["data"].(map[string]any)
	}
	return worker.Compose.Run(ctx, "", sources)
}

// twinValues returns the values as they would be with other secrets, or nil if they have none.
func (r *HelmRelease) twinValues(ctx context.Context, values map[string]any, read map[string]*manifest.Object) map[string]any {
	twin := r.twin()
	if twin == nil && !slices.ContainsFunc(slices.Collect(maps.Values(read)), (*manifest.Object).HasSecrets) {
		return nil
	}
	twinOf := func(source *manifest.Object) map[string]any { return source.Twin(manifest.Secret) }
	composed, err := r.compose(ctx, cmp.Or(twin, r).typed.GetValues(), read, twinOf)
	if err != nil || composed.Problem != worker.NoProblem {
		// Then any of them may be secret.
		return manifest.Scramble(values).(map[string]any)
	}
	return composed.Values
}

func valuesFromPath(i int) manifest.Path {
	return manifest.Keys("spec", "valuesFrom").Index(i).Key("name")
}

// valuesFailure leaves out the text of an error, which may quote a Secret.
func (r *HelmRelease) valuesFailure(composed worker.Composed, err error) finding.Finding {
	if err != nil {
		const hint = "correct the objects that it names"
		path := manifest.Keys("spec", "valuesFrom")
		if stopped, isLimit := errors.AsType[*sandbox.LimitError](err); isLimit {
			return r.object.Finding(rules.RenderLimit, path, "the reading of these values was stopped: "+stopped.Error(), hint)
		}
		return r.object.Finding(rules.ValuesSource, path, "these values cannot be read", hint)
	}
	problem, hint := "is not YAML that Helm takes as values", "correct it, or give it a targetPath if it is a single value"
	switch composed.Problem {
	case worker.KeyMissing:
		problem, hint = "is missing", "set valuesKey, or rename the key"
	case worker.BadTarget:
		problem, hint = "cannot be put at its targetPath, where it is parsed like --set", "set literal: true"
	}
	from := r.typed.Spec.ValuesFrom[composed.Culprit]
	message := fmt.Sprintf("the key %q of %s %s/%s %s, so the release is never installed",
		from.GetValuesKey(), from.Kind, r.typed.Namespace, from.Name, problem)
	return r.object.Finding(rules.ValuesSource, valuesFromPath(composed.Culprit), message, hint)
}
