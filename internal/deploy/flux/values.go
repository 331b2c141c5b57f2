package flux

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// composeValues returns nil if the values are not to be had. The outcome says what is wrong either way.
func (r *HelmRelease) composeValues(ctx context.Context, c *cluster.Cluster) (values map[string]any, outcome deploy.Outcome) {
	sources := worker.Sources{Inline: r.typed.GetValues(), References: r.typed.Spec.ValuesFrom, Data: map[string]map[string]any{}}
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
			sources.Data[from.Kind+"/"+from.Name], _ = source.Value()["data"].(map[string]any)
			if _, hasKey := dataOf(source)[from.GetValuesKey()]; !hasKey && from.Optional {
				message := fmt.Sprintf("%s has no key %q, and optional hides that, so its values are not used", id, from.GetValuesKey())
				outcome.Result.Report(place(rules.ValuesSource, message, "set valuesKey, or rename the key").AsWarning())
			}
		}
	}
	if outcome.IsOpaque() {
		return nil, outcome
	}
	composed, err := worker.Compose.Run(ctx, "", sources)
	if err != nil || composed.Problem != worker.NoProblem {
		outcome.Add(deploy.Refused(r.valuesFailure(composed, err)))
		return nil, outcome
	}
	return composed.Values, outcome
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
