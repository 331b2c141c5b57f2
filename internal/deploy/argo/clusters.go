package argo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/workload"
)

// clusters is the generator of that name. If none matches, it makes one up that would.
func (g *generation) clusters(ctx context.Context, at manifest.Spot, outer parameters) (sets []parameters, err error) {
	selector := at.Key("selector")
	chosen := slices.DeleteFunc(slices.Clone(g.controller.setup.clusters), func(known registration) bool {
		return !selects(selector, known.labels)
	})
	hasSelector := len(workload.Strings(selector.Key("matchLabels")))+len(selector.Key("matchExpressions").Items()) > 0
	if !hasSelector && !slices.ContainsFunc(chosen, registration.isHome) {
		chosen = append(chosen, registration{name: homeName, server: homeServer})
	}
	if len(chosen) == 0 {
		chosen = append(chosen, g.standIn(selector))
		g.hasStandIn = true
		const message = "where the selector of an ApplicationSet matches no cluster in the tree, one stand-in was tried; " +
			"give the Secrets of the real clusters with --with"
		g.notes = append(g.notes, finding.Note{Kind: finding.Inconclusive, Message: message})
	}
	var all []any
	for _, each := range chosen {
		set := g.shaped(each.parameters())
		if err := g.addValues(ctx, at, set, outer); err != nil {
			return nil, err
		}
		sets, all = append(sets, set), append(all, set)
	}
	if isTrue(at.Key("flatList")) {
		return []parameters{{"clusters": all}}, nil
	}
	return sets, nil
}

func (r registration) parameters() parameters {
	set := parameters{"name": r.name, "nameNormalized": worker.Normalize(r.name), "server": r.server, "project": r.project}
	metadata := map[string]any{}
	for field, entries := range map[string]map[string]string{"labels": r.labels, "annotations": r.annotations} {
		values := map[string]any{}
		for key, value := range entries {
			values[key] = value
		}
		if len(values) > 0 {
			metadata[field] = values
		}
	}
	if len(metadata) > 0 {
		set["metadata"] = metadata
	}
	return set
}

// metadataUse finds the labels and annotations that templates read, in the JSON of a set.
var metadataUse = regexp.MustCompile(`metadata\.(labels|annotations)(?:\.|\s+\\")([\w./-]+)`)

// standIn has the labels that a selector asks for, and unknown values for whatever else the set reads.
// Sets with the same selector get the same cluster.
func (g *generation) standIn(selector manifest.Spot) registration {
	written, _ := json.Marshal(selector.Value()) // It has been decoded from YAML.
	name := fmt.Sprintf("%s%.2x", standInPrefix, sha256.Sum256(written))
	made := registration{name: name, server: "https://" + name, labels: map[string]string{}, annotations: map[string]string{}}
	spec, _ := json.Marshal(g.spec.Value())
	for _, use := range metadataUse.FindAllStringSubmatch(string(spec), -1) {
		map[string]map[string]string{"labels": made.labels, "annotations": made.annotations}[use[1]][use[2]] = manifest.StandIn
	}
	for _, expression := range selector.Key("matchExpressions").Items() {
		switch key, values := expression.Key("key").Text(), expression.Key("values").Texts(); expression.Key("operator").Text() {
		case "In":
			made.labels[key] = cmp.Or(values...)
		case "Exists":
			made.labels[key] = cmp.Or(made.labels[key], manifest.StandIn)
		case "DoesNotExist":
			delete(made.labels, key)
		}
	}
	made.labels[secretTypeKey] = secretTypeName
	maps.Copy(made.labels, workload.Strings(selector.Key("matchLabels")))
	return made
}
