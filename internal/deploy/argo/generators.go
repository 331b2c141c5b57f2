package argo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/workload"
)

// parameters are what one Application is made from. Without goTemplate, they are flat and all text.
type parameters = map[string]any

// mostParameters bounds what a matrix multiplies to.
const mostParameters = 10_000

// generation is the work of one of a set's generators. It follows applicationset/generators.
type generation struct {
	*applicationSet
	env   deploy.Env
	notes []finding.Note
	// hasStandIn is set once a cluster has been made up, and isGuess if a real one may get other values from a merge.
	hasGit, hasStandIn, isGuess bool
}

// stop is why a generator gives nothing.
type stop struct {
	deploy.Outcome
}

func (*stop) Error() string {
	return "the generator gives nothing"
}

// fail reports a mistake that depends on the parameters, unless those are made up or not known.
func (g *generation) fail(at manifest.Spot, problem, hint string) error {
	switch {
	case g.hasStandIn:
		return &stop{deploy.Unchecked(deploy.UnknownCluster, problem)}
	case isUnknown(g.spec):
		return &stop{deploy.Unchecked(deploy.UnknownInput, "one of its parameters")}
	case g.object.IsMarked(manifest.Secret, g.spec.Path):
		problem = "it fails on a secret value"
	}
	return &stop{deploy.Refused(report(at, rules.ApplicationRender, "the set makes no Application: "+problem, hint))}
}

func (g *generation) usesGo() bool {
	return isTrue(g.spec.Key("goTemplate"))
}

var generatorKinds = []string{
	"list", "clusters", "git", "matrix", "merge", "scmProvider", "pullRequest", "clusterDecisionResource", "plugin",
}

func kindOf(generator manifest.Spot) string {
	for _, kind := range generatorKinds {
		if generator.Key(kind).Value() != nil {
			return kind
		}
	}
	return ""
}

// generate takes the parameters of the first generator of a matrix, for the second.
func (g *generation) generate(ctx context.Context, generator manifest.Spot, outer parameters) (sets []parameters, err error) {
	switch kind := kindOf(generator); kind {
	case "list":
		sets, err = g.list(generator.Key(kind))
	case "clusters":
		sets, err = g.clusters(ctx, generator.Key(kind), outer)
	case "git":
		sets, err = g.git(ctx, generator.Key(kind), outer)
	case "matrix":
		sets, err = g.matrix(ctx, generator.Key(kind), outer)
	case "merge":
		sets, err = g.merge(ctx, generator.Key(kind), outer)
	case "":
		hint := "write one of " + strings.Join(generatorKinds, ", ") + "; one with no settings needs {}"
		return nil, &stop{deploy.Refused(report(generator, rules.ApplicationRender, "this names no generator", hint))}
	default:
		return nil, &stop{deploy.Unchecked(deploy.OutsideGenerator, kind)}
	}
	return slices.DeleteFunc(sets, func(set parameters) bool { return !selects(generator.Key("selector"), flatten(set)) }), err
}

func (g *generation) list(at manifest.Spot) (sets []parameters, err error) {
	for _, element := range at.Key("elements").Items() {
		set, isMap := element.Value().(map[string]any)
		if !isMap {
			return nil, g.fail(element, "this element is no map", "write it as NAME: VALUE")
		}
		if !g.usesGo() {
			values := element.Key("values").Path
			for _, entry := range slices.Concat(element.Path.Children(at.Object.Value), values.Children(at.Object.Value)) {
				value, _ := entry.Get(at.Object.Value)
				if _, isText := value.(string); !isText && !slices.Equal(entry, values) {
					const hint = "put it in quotes, or set goTemplate: true"
					return nil, g.fail(manifest.Spot{Object: at.Object, Path: entry}, "without goTemplate, a parameter must be a string", hint)
				}
			}
			set = flatParameters(set)
		}
		sets = append(sets, set)
	}
	var more []parameters
	if yaml.Unmarshal([]byte(at.Key("elementsYaml").Text()), &more) != nil {
		return nil, g.fail(at.Key("elementsYaml"), "this gives no list of maps", "pipe the list through toJson")
	}
	return append(sets, more...), nil
}

func (g *generation) matrix(ctx context.Context, at manifest.Spot, outer parameters) (sets []parameters, err error) {
	pair := at.Key("generators").Items()
	if len(pair) != 2 {
		const message = "a matrix takes exactly two generators"
		return nil, &stop{deploy.Refused(report(at.Key("generators"), rules.ApplicationRender, message, "nest them"))}
	}
	firsts, err := g.generate(ctx, pair[0], outer)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		filled, err := g.fill(ctx, pair[1], first)
		if err != nil {
			return nil, err
		}
		seconds, err := g.generate(ctx, withValue(pair[1], filled), loader.MergeMaps(first, outer))
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			if key, isClash := clash(first, second); isClash && !g.usesGo() {
				problem := fmt.Sprintf("its two generators give %s different values", key)
				return nil, g.fail(at, problem, "rename one; a git generator has pathParamPrefix for that")
			}
			sets = append(sets, loader.MergeMaps(second, first))
		}
		if len(sets) > mostParameters {
			message := fmt.Sprintf("this matrix gives more than the limit of %d sets of parameters", mostParameters)
			return nil, &stop{deploy.Refused(report(at, rules.RenderLimit, message, "split it"))}
		}
	}
	return sets, nil
}

func clash(first, second parameters) (key string, found bool) {
	for _, key := range slices.Sorted(maps.Keys(first)) {
		if other, isShared := second[key]; isShared && fmt.Sprint(other) != fmt.Sprint(first[key]) {
			return key, true
		}
	}
	return "", false
}

func (g *generation) merge(ctx context.Context, at manifest.Spot, outer parameters) (sets []parameters, err error) {
	generators, keys := at.Key("generators").Items(), at.Key("mergeKeys").Texts()
	if len(generators) < 2 || len(keys) == 0 {
		const message = "a merge takes at least two generators and one of mergeKeys"
		return nil, &stop{deploy.Refused(report(at, rules.ApplicationRender, message, "add what it lacks"))}
	}
	indexes := map[string]int{}
	for i, generator := range generators {
		own, err := g.generate(ctx, generator, outer)
		if err != nil {
			return nil, err
		}
		g.isGuess = g.isGuess || g.hasStandIn
		isSeen := map[string]bool{}
		for _, set := range own {
			var key string
			for _, name := range keys {
				key += fmt.Sprintf("%#v ", set[name])
			}
			switch index, isBase := indexes[key]; {
			case isSeen[key]:
				return nil, g.fail(generator, "two of its sets of parameters have the same mergeKeys", "remove one, or add a key")
			case i == 0:
				indexes[key] = len(sets)
				sets = append(sets, set)
			case isBase:
				sets[index] = loader.MergeMaps(sets[index], set)
			}
			isSeen[key] = true
		}
	}
	return sets, nil
}

// addValues gives a set the values of its generator, which are templates themselves.
func (g *generation) addValues(ctx context.Context, generator manifest.Spot, set, outer parameters) error {
	at := generator.Key("values")
	if len(workload.Strings(at)) == 0 {
		return nil
	}
	filled, err := g.fill(ctx, at, loader.MergeMaps(set, outer))
	if err != nil {
		return err
	}
	maps.Copy(set, g.shaped(parameters{"values": filled}))
	return nil
}

// shaped returns parameters in the form that the set's templates have.
func (g *generation) shaped(set parameters) parameters {
	if g.usesGo() {
		return set
	}
	return flatParameters(set)
}

func flatParameters(set parameters) parameters {
	flat := parameters{}
	for key, value := range flatten(set) {
		flat[key] = value
	}
	return flat
}

// flatten joins the keys and indexes on the way to each scalar with dots.
func flatten(set parameters) map[string]string {
	flat := map[string]string{}
	var walk func(name string, value any)
	walk = func(name string, value any) {
		switch typed := value.(type) {
		case map[string]any:
			for key, entry := range typed {
				walk(name+"."+key, entry)
			}
		case []any:
			for i, item := range typed {
				walk(fmt.Sprint(name, ".", i), item)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for key, value := range set {
		walk(key, value)
	}
	return flat
}

// selects is a label selector that takes any text as a value.
func selects(selector manifest.Spot, labels map[string]string) bool {
	for key, wanted := range workload.Strings(selector.Key("matchLabels")) {
		if value, isSet := labels[key]; !isSet || value != wanted {
			return false
		}
	}
	return !slices.ContainsFunc(selector.Key("matchExpressions").Items(), func(expression manifest.Spot) bool {
		value, isSet := labels[expression.Key("key").Text()]
		isAmong := isSet && slices.Contains(expression.Key("values").Texts(), value)
		holds := map[string]bool{"In": isAmong, "NotIn": !isAmong, "Exists": isSet, "DoesNotExist": !isSet}
		return !holds[expression.Key("operator").Text()]
	})
}
