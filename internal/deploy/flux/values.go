package flux

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/secret"
)

// valuesSource is the data of a ConfigMap or a Secret that a release refers to, with its twins.
type valuesSource struct {
	data  map[string]string
	twins map[manifest.MarkKind]map[string]string
}

// composeValues gives none if the values have an error. The outcome says what is wrong either way.
func (r *HelmRelease) composeValues(ctx context.Context, c *cluster.Cluster) (values helm.Values, outcome deploy.Outcome) {
	sources := map[string]*valuesSource{}
	var references []meta.ValuesReference
	var indexes []int
	for i, from := range r.typed.Spec.ValuesFrom {
		name := from.Kind + "/" + from.Name
		source, isOpen := r.readSource(c, i, sources[name], &outcome)
		if isOpen {
			values.Certain = map[string]any{}
			maps.Copy(values.Certain, r.typed.GetValues())
		}
		if source != nil {
			sources[name] = source
		}
		if source != nil && !isOpen {
			references = append(references, from)
			indexes = append(indexes, i)
		}
	}
	compose := func(inline map[string]any, dataOf func(*valuesSource) map[string]string) (worker.Composed, error) {
		request := worker.Sources{Inline: inline, References: references, Data: map[string]map[string]string{}}
		for name, source := range sources {
			request.Data[name] = dataOf(source)
		}
		return r.controller.compose(ctx, request)
	}
	composed, err := compose(r.typed.GetValues(), func(source *valuesSource) map[string]string { return source.data })
	if composed.Problem != worker.NoProblem {
		composed.Culprit = indexes[composed.Culprit]
	}
	if err != nil || composed.Problem != worker.NoProblem {
		outcome.Add(deploy.Refused(r.valuesFailure(composed, err)))
		return helm.Values{}, outcome
	}
	values.Given = composed.Values
	twinOf := func(kind manifest.MarkKind) map[string]any {
		differs := func(source *valuesSource) bool { return !maps.Equal(source.data, source.twins[kind]) }
		if !r.object.IsMarked(kind, valuesPath) && !slices.ContainsFunc(slices.Collect(maps.Values(sources)), differs) {
			return nil
		}
		inline, _ := valuesPath.Get(r.object.Twin(kind))
		entries, _ := inline.(map[string]any)
		twin, err := compose(entries, func(source *valuesSource) map[string]string { return source.twins[kind] })
		if err != nil || twin.Problem != worker.NoProblem {
			return manifest.Scramble(values.Given).(map[string]any) // Then any of them may be so.
		}
		return twin.Values
	}
	values.Twin = twinOf(manifest.Secret)
	values.UnknownTwin = twinOf(manifest.Unknown)
	return values, outcome
}

// compose asks the sandbox once for all releases that have the same sources. They share the values, which nothing changes.
func (c *Controller) compose(ctx context.Context, request worker.Sources) (worker.Composed, error) {
	text, _ := json.Marshal(request) // All of it was decoded from JSON or YAML.
	key := sha256.Sum256(text)
	if known, isKnown := c.composed.Load(key); isKnown {
		return known.(worker.Composed), nil
	}
	composed, err := worker.Compose.Run(ctx, "", request)
	if err == nil {
		c.composed.Store(key, composed)
	}
	return composed, err
}

var valuesPath = manifest.Keys("spec", "values")

// readSource returns what an entry of valuesFrom gives, added to what earlier entries have read of the same object.
// isOpen says that it is not known which values that is.
func (r *HelmRelease) readSource(
	c *cluster.Cluster, index int, source *valuesSource, outcome *deploy.Outcome,
) (_ *valuesSource, isOpen bool) {
	from := r.typed.Spec.ValuesFrom[index]
	key := from.GetValuesKey()
	id := cluster.ID{GroupKind: schema.GroupKind{Kind: from.Kind}, Namespace: r.typed.Namespace, Name: from.Name}
	place := deploy.At(r.object, valuesFromPath(index))
	isNamed := isKnownReference(r.object, valuesFromPath(index).Parent())
	object := &manifest.Object{}
	switch stored := c.Get(id); {
	case stored != nil:
		object = dataSource(c, stored)
	case from.Optional && isNamed:
		// Its values count from the next reconciliation on.
		outcome.Needs = append(outcome.Needs, deploy.Need{Object: id, Effect: deploy.FailsAndRetries, Optional: true, Place: place})
		return nil, false
	case isNamed:
		outcome.Needs = append(outcome.Needs, deploy.Need{Object: id, Effect: deploy.CannotRender, Place: place})
	}
	if source == nil {
		source = &valuesSource{data: manifest.DataOf(object.Value), twins: map[manifest.MarkKind]map[string]string{
			manifest.Secret:  manifest.DataOf(object.Twin(manifest.Secret)),
			manifest.Unknown: manifest.DataOf(object.Twin(manifest.Unknown)),
		}}
	}
	text, hasKey := source.data[key]
	isUnknown := object.Value == nil || hasUnknownKeys(object) || text == manifest.StandIn ||
		r.object.IsMarked(manifest.Unknown, valuesFromPath(index).Parent().Key("valuesKey"))
	switch {
	case isUnknown && from.TargetPath == "":
		outcome.Gaps = append(outcome.Gaps, deploy.Gap{Cause: deploy.UnknownValues, Subject: id.String(), Extent: deploy.SomeValues})
		return source, true
	case isUnknown:
		source.data[key] = manifest.StandIn
		source.twins[manifest.Secret][key] = manifest.StandIn
		source.twins[manifest.Unknown][key] = secret.Scramble(manifest.StandIn)
	case !hasKey && from.Optional:
		message := fmt.Sprintf("%s has no key %q, and optional hides that, so its values are not used", id, key)
		outcome.Result.Report(place(rules.ValuesSource, message, "set valuesKey, or rename the key").AsWarning())
	}
	return source, false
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
