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

func (p *pass) checkSurprises() {
	var retyped []manifest.Surprise
	for _, surprise := range p.object.Surprises() {
		p.findings = append(p.findings, p.surpriseFinding(surprise))
		if surprise.Kind == manifest.KeyRetyped {
			retyped = append(retyped, surprise)
		}
	}
	// Inner keys come first, so that the paths to them still hold.
	slices.SortStableFunc(retyped, func(a, b manifest.Surprise) int { return len(b.Path) - len(a.Path) })
	for _, surprise := range retyped {
		meant := surprise.Path.Parent().Key(surprise.Written)
		switch {
		case !p.has(surprise.Path) || p.has(meant):
		case p.noun == "CRD" && meant.Parent().LastKey() != "properties":
			p.explain(surprise.Path)
		default:
			p.move(surprise.Path, meant)
		}
	}
}

func (p *pass) surpriseFinding(surprise manifest.Surprise) finding.Finding {
	key := surprise.Written
	switch surprise.Kind {
	case manifest.KeyReplaced:
		return p.object.SurpriseFinding(duplicateKeyRule, surprise,
			fmt.Sprintf("%q is written twice; kubectl keeps this one and loses the one on line %d", key, surprise.OtherLine),
			"merge the two, or rename one")
	case manifest.KeyRepeated:
		return p.object.SurpriseFinding(duplicateKeyRule, surprise,
			fmt.Sprintf("%q repeats line %d; kubectl accepts that, but stricter readers such as kustomize do not", key, surprise.OtherLine),
			"remove one").AsWarning()
	case manifest.KeyRetyped:
		return p.object.SurpriseFinding(retypedRule, surprise,
			fmt.Sprintf("kubectl does not read the unquoted key %s as a string, and sends it as %q", key, surprise.Path.LastKey()),
			fmt.Sprintf("quote it: %q", key))
	case manifest.KeyMergedOver:
		return p.object.SurpriseFinding(mergeOrderRule, surprise,
			fmt.Sprintf("the << on line %d overrides %q, so kubectl sends the merged value", surprise.OtherLine, key),
			"move the << line above the keys that should win")
	default:
		return p.object.SurpriseFinding(encodingRule, surprise,
			"this text is not UTF-8; kubectl replaces the bytes that it cannot read", "save the file as UTF-8")
	}
}
