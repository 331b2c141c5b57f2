package plain

import (
	"context"

	"github.com/cozystack/crdgate/internal/application"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// entry is what is kept of an object once its file has been read.
type entry struct {
	// copies has one for a CRD.
	copies []written
	// reliable is what is left of the findings of a CRD or an application, and what is skipped.
	reliable finding.Result
	// definition is set for a CRD, and claims for one that the server takes.
	definition *cluster.Definition
	claims     []rules.Claim
}

// install checks each CRD alone, then the CRDs against each other, and then the resources against them.
func (f Files) install(ctx context.Context, env deploy.Env) finding.Result {
	c := env.Cluster
	read := func(object *manifest.Object, file *source.File) (entry, bool) {
		applied, ofBuilds := f.asApplied(ctx, env, object, file)
		if object.IsCRD() {
			judged := f.judgeCRD(applied[0], c)
			judged.reliable.Add(ofBuilds)
			return judged, true
		}
		if object.IsApplication() {
			return entry{copies: applied, reliable: applied[0].checkApplication(c)}, true
		}
		return entry{copies: applied, reliable: ofBuilds}, f.Resources && isObject(object, file)
	}
	entries, result := source.Collect(ctx, f.scan(env), f.Sources, read)
	var definitions []*cluster.Definition
	var resources []written
	var names rules.Names
	var holders []string
	patches := crdPatches{}
	for _, each := range entries {
		for _, one := range each.copies {
			holders = append(holders, one.file.Name)
		}
		result.Add(each.reliable)
		if each.definition == nil {
			resources = append(resources, each.copies...)
			continue
		}
		definitions = append(definitions, each.definition)
		patches.add(each.copies[0])
		result.CRDs++
		result.Report(names.Take(each.definition.Object, each.claims)...)
	}
	generated, ofBuilds := f.generated(ctx, env)
	resources = append(resources, generated...)
	result.Add(ofBuilds)
	f.skipEmptyInputs(holders, &result)
	if f.Resources {
		patches.note(resources)
		result.Add(checkResources(c, definitions, resources))
	}
	return result
}

// judgeCRD keeps only what later steps need, so that memory does not grow with the schemas read.
func (f Files) judgeCRD(crd written, c *cluster.Cluster) entry {
	answer := c.Write(writeOf(crd.object))
	definition := answer.Definition
	definition.Object = crd.object.Outline()
	judged := entry{definition: definition, reliable: crd.dropUnreliable(definition.Findings)}
	judged.reliable.Offers = answer.Offers
	judged.copies = []written{{object: definition.Object, file: crd.file}}
	// A CRD whose name is wrong has that finding already, and would conflict with its own correct copy.
	if definition.Kind != nil {
		judged.claims = rules.Claims(definition.CRD)
	}
	if !f.Resources {
		definition.CRD = nil
		definition.Kind = nil
	}
	return judged
}

// checkApplication judges only the schema, since the rest of its definition is a resource like any other.
func (w written) checkApplication(c *cluster.Cluster) finding.Result {
	checked := application.Read(w.object).Check(c.Options())
	result := w.dropUnreliable(checked.Findings)
	result.Offers = checked.Offers
	result.Applications = 1
	return result
}

func groupsOf(definitions []*cluster.Definition) map[string]bool {
	groups := map[string]bool{}
	for _, definition := range definitions {
		groups[definition.Defines().Group] = true
	}
	return groups
}
