package argo

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// applications returns those of one of the set's generators.
func (g *generation) applications(ctx context.Context, generator manifest.Spot) (made []*manifest.Object, err error) {
	sets, err := g.generate(ctx, generator, nil)
	if err != nil {
		return nil, err
	}
	if len(sets) == 0 && g.hasStandIn {
		return nil, &stop{deploy.Unchecked(deploy.UnknownCluster, "it gives no Application")}
	}
	from := templateOrigin{set: g.spec, own: generator.Key(kindOf(generator), "template")}
	base, _ := g.spec.Key("template").Value().(map[string]any)
	template := withValue(g.spec.Key("template"), overlay(base, from.own.Value()))
	for _, parameters := range sets {
		application, err := g.application(ctx, template, parameters, from)
		if err != nil {
			return nil, err
		}
		made = append(made, application)
	}
	return made, nil
}

// overlay lays the values of a generator's template over the set's, but for those that say nothing.
func overlay(base map[string]any, over any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	entries, _ := over.(map[string]any)
	for key, value := range entries {
		_, isMap := value.(map[string]any)
		switch under, hasMap := merged[key].(map[string]any); {
		case isMap && hasMap:
			merged[key] = overlay(under, value)
		case isMap || !isZero(value):
			merged[key] = value
		}
	}
	return merged
}

// application follows GenerateApplications in applicationset/controllers/template.
func (g *generation) application(
	ctx context.Context, template manifest.Spot, given parameters, from templateOrigin,
) (*manifest.Object, error) {
	filled, err := g.fill(ctx, template, given)
	if err != nil {
		return nil, err
	}
	value := overlay(map[string]any{"metadata": map[string]any{}}, filled)
	value["apiVersion"], value["kind"] = group+"/v1alpha1", applicationKind.Kind
	finalizers := manifest.Keys("metadata", "finalizers")
	if own, _ := finalizers.Get(value); isZero(own) && !isTrue(g.spec.Key("syncPolicy", "preserveResourcesOnDeletion")) {
		finalizers.Set(value, []any{finalizer})
	}
	if value, err = g.patch(ctx, value, given); err != nil {
		return nil, err
	}
	manifest.Keys("metadata", "namespace").Set(value, g.id.Namespace)
	root := slices.Concat(g.object.Root, template.Path)
	object := &manifest.Object{Value: value, Document: g.object.Document, Root: root, Origin: from}
	object.Marks = manifest.Inherit(value, g.object.Taints(nil), func(manifest.Path) bool { return false })
	for _, at := range object.StringsWhere(func(text string) bool { return strings.Contains(text, manifest.StandIn) }) {
		object = object.WithMark(manifest.Unknown, at)
	}
	if g.isGuess {
		object = object.WithMark(manifest.Assumed, manifest.Keys("spec"))
	}
	return object, nil
}

// patch applies the templatePatch, which cannot change the project.
func (g *generation) patch(ctx context.Context, value map[string]any, given parameters) (map[string]any, error) {
	at := g.spec.Key("templatePatch")
	if at.Text() == "" {
		return value, nil
	}
	text, err := g.fill(ctx, at, given)
	if err != nil {
		return nil, err
	}
	patched, err := mergePatch(value, []byte(text.(string)))
	if err != nil {
		return nil, g.fail(at, "what this gives is no map in YAML", "correct its indentation and its quotes")
	}
	project := manifest.Keys("spec", "project")
	if name, isSet := project.Get(value); isSet {
		project.Set(patched, name)
	}
	return patched, nil
}

// templateOrigin implements manifest.Origin for an Application of a set.
type templateOrigin struct {
	// set is the spec of the set, and own the template of the generator.
	set, own manifest.Spot
}

func (o templateOrigin) Trace(at manifest.Path) manifest.Spot {
	within := func(template manifest.Spot) manifest.Spot {
		return manifest.Spot{Object: template.Object, Path: slices.Concat(template.Path, at)}
	}
	own, shared, patch := within(o.own), within(o.set.Key("template")), o.set.Key("templatePatch")
	switch {
	case !isZero(own.Value()):
		return own
	case shared.Value() == nil && strings.Contains(patch.Text(), at.LastKey()+":") && len(at) > 1:
		return patch
	}
	return shared
}

func (templateOrigin) Amend(found finding.Finding, _ manifest.Path) finding.Finding {
	return found
}

// fill returns the value at a spot, with each of its strings and keys run as a template of its own.
func (g *generation) fill(ctx context.Context, at manifest.Spot, given parameters) (any, error) {
	var texts []string
	var places []manifest.Path
	mapTemplates(at.Value(), at.Path, func(text string, place manifest.Path) string {
		texts, places = append(texts, text), append(places, place)
		return text
	})
	results := map[string]string{}
	if !g.usesGo() || len(texts) == 0 {
		return mapTemplates(at.Value(), at.Path, func(text string, _ manifest.Path) string { return replaceTags(text, given) }), nil
	}
	encoded, err := json.Marshal(given)
	if err != nil {
		return nil, err
	}
	options := g.spec.Key("goTemplateOptions").Texts()
	filled, err := worker.Fill.Run(ctx, "", worker.Filling{Texts: texts, Parameters: encoded, Options: options})
	switch {
	case sandbox.IsPastLimit(err):
		message := "the templates were stopped: " + err.Error()
		return nil, &stop{deploy.Refused(report(at, rules.RenderLimit, message, "look for a loop without end"))}
	case err != nil:
		return nil, err
	case filled.Error != "":
		return nil, g.templateFailure(manifest.Spot{Object: at.Object, Path: places[filled.Culprit]}, filled)
	}
	for i, text := range texts {
		results[text] = filled.Texts[i]
	}
	return mapTemplates(at.Value(), at.Path, func(text string, _ manifest.Path) string { return results[text] }), nil
}

func (g *generation) templateFailure(at manifest.Spot, filled worker.Filled) error {
	const hint = "correct the template; under goTemplate, a parameter starts with a dot"
	if filled.IsSyntax {
		return &stop{deploy.Refused(report(at, rules.ApplicationRender, "the set makes no Application: "+filled.Error, hint))}
	}
	return g.fail(at, filled.Error, hint)
}

// mapTemplates returns a copy of a value with others for the strings and keys that have a tag. Beneath the path of a
// generator, it leaves the values of clusters and git as they are, since those get parameters of their own.
func mapTemplates(value any, at manifest.Path, change func(text string, at manifest.Path) string) any {
	switch typed := value.(type) {
	case string:
		if strings.Contains(typed, "{{") {
			return change(typed, at)
		}
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = mapTemplates(item, at.Index(i), change)
		}
		return items
	case map[string]any:
		isGenerator := at.Within(manifest.Keys("spec", "generators")) && (at.LastKey() == "clusters" || at.LastKey() == "git")
		entries := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			if key == "values" && isGenerator {
				entries[key] = typed[key]
			} else {
				entries[mapTemplates(key, at.Key(key), change).(string)] = mapTemplates(typed[key], at.Key(key), change)
			}
		}
		return entries
	}
	return value
}

var tag = regexp.MustCompile(`{{(.*?)}}`)

// replaceTags is the form without goTemplate. A tag that names no parameter stays.
func replaceTags(text string, given parameters) string {
	return tag.ReplaceAllStringFunc(text, func(written string) string {
		if value, isGiven := given[strings.TrimSpace(written[2:len(written)-2])].(string); isGiven {
			return value
		}
		return written
	})
}
