package plain

import (
	"regexp"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// entry is what is kept of an object once its file has been read.
type entry struct {
	object *manifest.Object
	// definition is set for a CRD, and claims for one that the server takes.
	definition *cluster.Definition
	claims     []rules.Claim
}

// install checks each CRD alone, then the CRDs against each other, and then the resources against them.
func (f Files) install(c *cluster.Cluster) finding.Result {
	var unparsed []*manifest.Error
	scan := source.Scan{Everything: f.Resources}
	if f.Resources {
		scan.Unparsed = func(err *manifest.Error) { unparsed = append(unparsed, err) }
	}
	entries, result := source.Collect(scan, f.Sources, func(object *manifest.Object, _ *source.File) (entry, bool) {
		if object.IsCRD() {
			return f.judgeCRD(object, c.Options()), true
		}
		return entry{object: object}, f.Resources && object.APIVersion()+object.Kind() != ""
	})
	var definitions []*cluster.Definition
	var resources []*manifest.Object
	var names rules.Names
	for _, each := range entries {
		if each.definition == nil {
			resources = append(resources, each.object)
			continue
		}
		definitions = append(definitions, each.definition)
		result.CRDs++
		result.Report(each.definition.Findings...)
		result.Report(names.Take(each.object, each.claims)...)
	}
	if f.Resources {
		result.Add(checkResources(c, definitions, resources))
		result.Add(accountForUnparsed(unparsed, groupsOf(definitions)))
	}
	return result
}

// judgeCRD keeps only what later steps need, so that memory does not grow with the schemas read.
func (f Files) judgeCRD(object *manifest.Object, options rules.Options) entry {
	definition := cluster.Define(object, options)
	definition.Object = object.Outline()
	judged := entry{object: definition.Object, definition: definition}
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

func groupsOf(definitions []*cluster.Definition) map[string]bool {
	groups := map[string]bool{}
	for _, definition := range definitions {
		groups[definition.Defines().Group] = true
	}
	return groups
}

var writtenGroup = regexp.MustCompile(`(?m)^(?:\s*\{?\s*")?apiVersion"?\s*:\s*["']?([\w.-]+)/`)

// accountForUnparsed blames a document that does not parse only if it is meant for one of the CRDs.
func accountForUnparsed(unparsed []*manifest.Error, groups map[string]bool) (result finding.Result) {
	for _, err := range unparsed {
		match := writtenGroup.FindStringSubmatch(err.Document.Text)
		switch {
		case match != nil && groups[match[1]]:
			result.Report(err.Finding())
		case match != nil:
			result.Skip(source.UnparsedSkip(err))
		}
	}
	return result
}
