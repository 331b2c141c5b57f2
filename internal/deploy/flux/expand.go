package flux

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/secret"
)

// resourceTemplate is an entry of resources, or a resourcesTemplate. It is the manifest.Origin of what it gives.
type resourceTemplate struct {
	at manifest.Spot
	// step counts from 0.
	step int
}

func (t resourceTemplate) isText() bool {
	return t.at.Path.LastKey() == "resourcesTemplate" && !t.at.Path[len(t.at.Path)-1].IsIndex
}

func (t resourceTemplate) Trace(path manifest.Path) manifest.Spot {
	if t.isText() {
		return t.at
	}
	return manifest.Spot{Object: t.at.Object, Path: slices.Concat(t.at.Path, path)}
}

func (resourceTemplate) Amend(found finding.Finding, _ manifest.Path) finding.Finding {
	return found
}

func (t resourceTemplate) text() string {
	if t.isText() {
		return t.at.Text()
	}
	text, _ := yaml.Marshal(t.at.Value()) // It has been decoded from YAML.
	return string(text)
}

// templatesOf returns those of a ResourceSet, in the order in which their objects win over repeats.
func templatesOf(set *manifest.Object) (templates []resourceTemplate) {
	spec := manifest.Spot{Object: set}.Key("spec")
	for step, holder := range append(spec.Key("steps").Items(), spec) {
		for _, item := range holder.Key("resources").Items() {
			templates = append(templates, resourceTemplate{at: item, step: step})
		}
		if text := holder.Key("resourcesTemplate"); text.Text() != "" {
			templates = append(templates, resourceTemplate{at: text, step: step})
		}
	}
	return templates
}

// expansionError is why a ResourceSet gives no objects.
type expansionError struct {
	at  manifest.Path
	err error
}

// expand runs the templates of a set with the inputs of some providers.
func expand(ctx context.Context, set *manifest.Object, providers []*manifest.Object) ([]*manifest.Object, *expansionError) {
	inputs, err := combine(providers, set.Text("spec", "inputStrategy", "name") == "Permute")
	if err != nil {
		return nil, &expansionError{manifest.Keys("spec", "inputStrategy"), err}
	}
	if len(inputs) == 0 && len(manifest.Spot{Object: set}.Key("spec", "inputsFrom").Items()) == 0 {
		inputs = []map[string]any{{}}
	}
	templates := templatesOf(set)
	request := worker.Expansion{Inputs: inputs}
	for _, template := range templates {
		request.Templates = append(request.Templates, template.text())
	}
	expanded, err := worker.Expand.Run(ctx, "", request)
	switch {
	case err != nil:
		return nil, &expansionError{manifest.Keys("spec"), err}
	case expanded.Error != "":
		return nil, &expansionError{templates[expanded.Culprit].at.Path, errors.New(expanded.Error)}
	}
	var objects []*manifest.Object
	for i, template := range templates {
		for _, text := range expanded.Texts[i] {
			made, unreadable := (&manifest.File{Text: text}).Objects()
			isWhole := func(object *manifest.Object) bool { return object.APIVersion() != "" && object.Kind() != "" }
			if len(unreadable) > 0 || slices.ContainsFunc(made, func(object *manifest.Object) bool { return !isWhole(object) }) {
				return nil, &expansionError{template.at.Path, errors.New("what this gives is not YAML with an apiVersion and a kind")}
			}
			for _, object := range made {
				root := slices.Concat(set.Root, template.at.Path)
				objects = append(objects, &manifest.Object{Value: object.Value, Document: set.Document, Root: root, Origin: template})
			}
		}
	}
	if len(objects) > sandbox.LimitsOf(ctx).Objects {
		return nil, &expansionError{manifest.Keys("spec"), sandbox.Past(ctx, sandbox.Objects)}
	}
	return objects, nil
}

// expandMarked also marks what the objects get from secret and unknown values. If it fails, the outcome says why.
func (r *resourceSet) expandMarked(ctx context.Context, providers []*manifest.Object) ([]*manifest.Object, deploy.Outcome) {
	inputs := append([]*manifest.Object{r.object}, providers...)
	objects, failure := expand(ctx, r.object, providers)
	for _, kind := range []manifest.MarkKind{manifest.Unknown, manifest.Secret} {
		if !slices.ContainsFunc(inputs, func(input *manifest.Object) bool { return input.IsMarked(kind, nil) }) {
			continue
		}
		twinInputs := make([]*manifest.Object, len(inputs))
		for i, input := range inputs {
			twinInputs[i] = &manifest.Object{Value: input.Twin(kind)}
		}
		twins, twinFailure := expand(ctx, twinInputs[0], twinInputs[1:])
		isSameFailure := failure != nil && twinFailure != nil && failure.err.Error() == twinFailure.err.Error()
		switch {
		case failure != nil && !isSameFailure && kind == manifest.Unknown:
			return nil, deploy.Unchecked(deploy.UnknownInput, "one of its inputs")
		case failure != nil && !isSameFailure:
			failure.err = errors.New("it fails on " + secret.Mask)
		}
		for i, object := range objects {
			var twin map[string]any
			if len(twins) == len(objects) {
				twin = twins[i].Value
			}
			object.Marks = append(object.Marks, manifest.Differences(object.Value, twin, kind, nil)...)
		}
	}
	if failure == nil {
		return objects, deploy.Outcome{}
	}
	rule := rules.ResourceSetRender
	if sandbox.IsPastLimit(failure.err) {
		rule = rules.RenderLimit
	}
	const hint = "correct the template; for an input that may be missing, write << get inputs \"NAME\" | default VALUE >>"
	return nil, deploy.Refused(r.object.Finding(rule, failure.at, "the ResourceSet applies nothing: "+failure.err.Error(), hint))
}
