package flux

import (
	"fmt"
	"hash/adler32"
	"maps"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

var providerKind = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSetInputProvider"}

// maxPermutations is the operator's own limit.
const maxPermutations = 10_000

// inputProviders returns the set itself, if it has inputs, and then the providers whose inputs are known.
func (r *resourceSet) inputProviders(c *cluster.Cluster, outcome *deploy.Outcome) (known []*manifest.Object) {
	if len(r.spec().Key("inputs").Items()) > 0 {
		known = append(known, r.object)
	}
	var outside []string
	for _, entry := range r.spec().Key("inputsFrom").Items() {
		for _, provider := range r.selected(c, entry, outcome) {
			if provider.Written.Text("spec", "type") == "Static" {
				known = append(known, provider.Written)
			} else {
				outside = append(outside, provider.ID.Name)
			}
		}
	}
	if len(outside) > 0 {
		outcome.Lacks(deploy.OutsideInputs, suggest.List(outside, 3))
	}
	return known
}

func (r *resourceSet) selected(c *cluster.Cluster, entry manifest.Spot, outcome *deploy.Outcome) (found []*cluster.Object) {
	id := cluster.ID{GroupKind: providerKind, Namespace: r.id.Namespace, Name: entry.Key("name").Text()}
	need := deploy.Need{Object: id, Effect: deploy.WaitsForSource, Optional: id.Name == "", Place: deploy.At(r.object, entry.Path)}
	if r.object.IsMarked(manifest.Unknown, entry.Path) {
		outcome.Lacks(deploy.UnknownInput, "an entry of its inputsFrom")
		return nil
	}
	written, _ := entry.Key("selector").Value().(map[string]any)
	selector, err := metav1.LabelSelectorAsSelector(new(decodeSound[metav1.LabelSelector](written)))
	if err != nil {
		outcome.Add(deploy.Refused(r.object.Finding(rules.ResourceSetRender, entry.Path, err.Error(), "correct the selector")))
		return nil
	}
	for _, provider := range c.List(providerKind, id.Namespace) {
		own := decodeSound[metav1.PartialObjectMetadata](provider.Written.Value).Labels
		if provider.ID.Name == id.Name || id.Name == "" && selector.Matches(labels.Set(own)) {
			found = append(found, provider)
		}
	}
	if len(found) == 0 && id.Name != "" {
		outcome.Add(deploy.Blocked(need))
	} else if len(found) == 0 {
		outcome.Needs = append(outcome.Needs, need)
	}
	return found
}

// inputsOf returns the sets of inputs that a ResourceSet or a static provider gives, with the fields that the operator adds.
func inputsOf(provider *manifest.Object) (sets []map[string]any) {
	spec := manifest.Spot{Object: provider}.Key("spec")
	written := spec.Key("inputs").Items()
	if provider.Kind() == providerKind.Kind {
		written = []manifest.Spot{spec.Key("defaultValues")}
	}
	for i, each := range written {
		own, _ := each.Value().(map[string]any)
		set := map[string]any{}
		maps.Copy(set, own)
		set["id"] = inputID(provider.ID(), i)
		set["provider"] = map[string]any{
			"apiVersion": provider.APIVersion(), "kind": provider.Kind(),
			"name": provider.Name(), "namespace": provider.Text("metadata", "namespace"),
		}
		sets = append(sets, set)
	}
	return sets
}

// inputID has the form of the operator's, a number that is unique within the set, and not its value.
func inputID(provider string, index int) string {
	return fmt.Sprint(adler32.Checksum(fmt.Appendf(nil, "%s %d", provider, index)))
}

// combine returns the inputs that the templates are run with.
func combine(providers []*manifest.Object, permutes bool) (sets []map[string]any, err error) {
	if !permutes {
		for _, provider := range providers {
			sets = append(sets, inputsOf(provider)...)
		}
		return sets, nil
	}
	for i, provider := range providers {
		if i == 0 {
			sets = []map[string]any{{}}
		}
		own := inputsOf(provider)
		if len(sets)*len(own) > maxPermutations {
			return nil, fmt.Errorf("its inputs have more than the limit of %d permutations", maxPermutations)
		}
		var longer []map[string]any
		for _, set := range sets {
			for _, added := range own {
				next := maps.Clone(set)
				next[inputKey(provider.Name())] = added
				next["id"] = inputID("", len(longer))
				longer = append(longer, next)
			}
		}
		sets = longer
	}
	return sets, nil
}

var nameWord = regexp.MustCompile(`[a-z0-9]+`)

// inputKey is the key of a provider's inputs in a permutation.
func inputKey(name string) string {
	return strings.Join(nameWord.FindAllString(strings.ToLower(name), -1), "_")
}
