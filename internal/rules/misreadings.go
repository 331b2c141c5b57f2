package rules

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var (
	duplicateKeyRule = finding.Rule{
		Name: "duplicate-key", Severity: finding.Error,
		Summary: "A map has one key twice.",
		Reason:  "kubectl keeps the last and loses the first. It is a warning where both values are the same.",
	}
	retypedRule = finding.Rule{
		Name: "yaml-retyped", Severity: finding.Error,
		Summary: "An unquoted word or number is sent as something else than was written.",
		Reason: "kubectl reads YAML 1.1, where `y`, `n`, `yes`, `no`, `on` and `off` are booleans, as keys too, and `1.10` is the number 1.1. " +
			"It is a warning in a `default` or `enum` that has no type to show what was meant.",
	}
	mergeOrderRule = finding.Rule{
		Name: "yaml-merge-order", Severity: finding.Warning,
		Summary: "A `<<` overrides a key that is written before it.",
		Reason:  "Most YAML tools let the explicit key win, but kubectl lets whatever comes last win.",
	}
	encodingRule = finding.Rule{
		Name: "encoding", Severity: finding.Error,
		Summary: "A string holds bytes that are not UTF-8.",
		Reason:  "kubectl replaces them with U+FFFD, so the cluster stores other text. UTF-16 with a byte-order mark is read correctly.",
	}
)

func (p *pass) checkMisreadings() {
	var retyped []manifest.Misreading
	for _, misreading := range p.object.Misreadings() {
		p.findings = append(p.findings, p.misreadingFinding(misreading))
		if misreading.Kind == manifest.KeyRetyped {
			retyped = append(retyped, misreading)
		}
	}
	// Inner keys come first, so that the paths to them still hold.
	slices.SortStableFunc(retyped, func(a, b manifest.Misreading) int { return len(b.Path) - len(a.Path) })
	for _, misreading := range retyped {
		meant := misreading.Path.Parent().Key(misreading.Written)
		switch {
		case !p.has(misreading.Path) || p.has(meant):
		case p.noun == "CRD" && meant.Parent().LastKey() != "properties":
			p.explain(misreading.Path)
		default:
			p.move(misreading.Path, meant)
		}
	}
}

func (p *pass) misreadingFinding(misreading manifest.Misreading) finding.Finding {
	key := misreading.Written
	switch misreading.Kind {
	case manifest.KeyReplaced:
		return p.object.MisreadingFinding(duplicateKeyRule, misreading,
			fmt.Sprintf("%q is written twice; kubectl keeps this one and loses the one on line %d", key, misreading.OtherLine),
			"merge the two, or rename one")
	case manifest.KeyRepeated:
		return p.object.MisreadingFinding(duplicateKeyRule, misreading,
			fmt.Sprintf("%q repeats line %d; kubectl accepts that, but stricter readers such as kustomize do not", key, misreading.OtherLine),
			"remove one").AsWarning()
	case manifest.KeyRetyped:
		return p.object.MisreadingFinding(retypedRule, misreading,
			fmt.Sprintf("kubectl does not read the unquoted key %s as a string, and sends it as %q", key, misreading.Path.LastKey()),
			fmt.Sprintf("quote it: %q", key))
	case manifest.KeyMergedOver:
		return p.object.MisreadingFinding(mergeOrderRule, misreading,
			fmt.Sprintf("the << on line %d overrides %q, so kubectl sends the merged value", misreading.OtherLine, key),
			"move the << line above the keys that should win")
	default:
		return p.object.MisreadingFinding(encodingRule, misreading,
			"this text is not UTF-8; kubectl replaces the bytes that it cannot read", "save the file as UTF-8")
	}
}
