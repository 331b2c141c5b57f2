package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var (
	retypedRule = finding.Rule{
		Name: "yaml-retyped", Severity: finding.Error,
		Consequence: finding.StoresOther, About: finding.AboutKey,
		Summary: "An unquoted word or number is sent as something else than was written.",
		Reason: "kubectl reads YAML 1.1, where `y`, `n`, `yes`, `no`, `on` and `off` are booleans, as keys too, " +
			"`1.10` is the number 1.1, and `!=` is a tag on an empty string. " +
			"kustomize, and so Flux, adds a time of day to `2024-01-15`. " +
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
		Reason: "kubectl replaces them with U+FFFD, so the cluster stores other text. " +
			"UTF-16 with a byte-order mark is read correctly.",
	}
)

func (p *pass) checkMisreadings() {
	var retyped []manifest.Misreading
	// A key that is written three times is two mistakes.
	occurrences := map[finding.Key]int{}
	for _, misreading := range p.object.Misreadings() {
		if p.options.Sender.Reencodes && isRepeat(misreading) {
			continue
		}
		found := p.misreadingFinding(misreading)
		occurrences[found.Key()]++
		p.findings = append(p.findings, found.Because(found.Cause, strconv.Itoa(occurrences[found.Key()])))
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
	report := func(rule finding.Rule, message, hint string) finding.Finding {
		return p.object.MisreadingFinding(rule, misreading, message, hint)
	}
	switch line := misreading.OtherLine; misreading.Kind {
	case manifest.KeyReplaced:
		message := fmt.Sprintf("%q is written twice; kubectl keeps this one and loses the one on line %d", key, line)
		return report(manifest.DuplicateKeyRule, message, "merge the two, or rename one").Because("replaced")
	case manifest.KeyRepeated:
		message := fmt.Sprintf("%q repeats line %d; kubectl accepts that, but stricter readers such as kustomize do not", key, line)
		return report(manifest.DuplicateKeyRule, message, "remove one").AsWarning().Because("repeated")
	case manifest.KeyRetyped:
		sent := misreading.Path.LastKey()
		message := fmt.Sprintf("kubectl does not read the unquoted key %s as a string, and sends it as %q", key, sent)
		return report(retypedRule, message, fmt.Sprintf("quote it: %q", key)).Because("key", key)
	case manifest.TagDropped:
		const message = "YAML reads an unquoted word that starts with ! as a tag, so the value is sent without it"
		return report(retypedRule, message, "quote the value").Because("tag")
	case manifest.KeyMergedOver:
		message := fmt.Sprintf("the << on line %d overrides %q, so kubectl sends the merged value", line, key)
		return report(mergeOrderRule, message, "move the << line above the keys that should win")
	default:
		const message = "this text is not UTF-8; kubectl replaces the bytes that it cannot read"
		return report(encodingRule, message, "save the file as UTF-8")
	}
}

// RepeatedKeys reports each key that is written twice as an error, for a deployer whose YAML reader takes none.
func RepeatedKeys(object *manifest.Object, consequence string) (findings []finding.Finding) {
	for _, misreading := range object.Misreadings() {
		if isRepeat(misreading) {
			message := fmt.Sprintf("%q is also on line %d; %s", misreading.Written, misreading.OtherLine, consequence)
			findings = append(findings, object.MisreadingFinding(manifest.DuplicateKeyRule, misreading, message, "remove one"))
		}
	}
	return findings
}

func isRepeat(misreading manifest.Misreading) bool {
	return misreading.Kind == manifest.KeyReplaced || misreading.Kind == manifest.KeyRepeated
}
