package rules

import (
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var exportedRule = finding.Rule{
	Name: "exported-metadata", Severity: finding.Error,
	Summary: "A manifest carries `uid`, `managedFields` or `resourceVersion` from a cluster.",
	Reason: "Server-side apply refuses the first two. " +
		"A `resourceVersion` alone is a warning: the create succeeds, and later applies conflict.",
}

// checkApplyMetadata covers the checks that the server's apply handler makes before any validation.
func (p *pass) checkApplyMetadata() {
	const hint = "remove uid, resourceVersion and managedFields; they belong to the cluster that this was exported from"
	metadata := manifest.Keys("metadata")
	switch {
	case p.isClientSide():
		if p.object.Text("metadata", "resourceVersion") != "" {
			const message = "the API server refuses to create %s that has a resourceVersion"
			p.refuse(exportedRule, metadata.Key("resourceVersion"), fmt.Sprintf(message, withArticle(p.noun)), hint)
		}
	case p.object.Text("metadata", "uid") != "":
		p.refuse(exportedRule, metadata.Key("uid"), "server-side apply refuses to create "+withArticle(p.noun)+" that has a uid", hint)
	case p.get(metadata.Key("managedFields")) != nil:
		message := "server-side apply refuses " + withArticle(p.noun) + " that has managedFields"
		p.refuse(exportedRule, metadata.Key("managedFields"), message, hint)
	case p.object.Text("metadata", "resourceVersion") != "":
		const message = "with a resourceVersion, every apply after the first fails with a conflict"
		p.report(asWarning(exportedRule), metadata.Key("resourceVersion"), message, hint)
	}
}

func withArticle(noun string) string {
	if strings.IndexAny(noun, "AEIO") == 0 {
		return "an " + noun
	}
	return "a " + noun
}

func asWarning(rule finding.Rule) finding.Rule {
	rule.Severity = finding.Warning
	return rule
}
