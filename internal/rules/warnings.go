package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var serverWarningRule = finding.Rule{
	Name: "server-warning", Severity: finding.Warning,
	Summary: "The server stores the object, but warns about it.",
	Reason: "For example, a `format` that it does not know checks nothing, and `memory: 100m` is a tenth of a byte. " +
		"Advice on style, and notices that something which still works is deprecated, are left out. " +
		"For a CRD, the warnings are those of the newest release, since older ones have the same gaps and keep quiet.",
}

// schemaOutline is as much of a schema as the server's warnings depend on.
type schemaOutline struct{ typeName, format, listType, itemType string }

// reportServerWarnings finds the lines of warnings, which carry no path, by asking about each schema's outline alone.
func (p *pass) reportServerWarnings(crd *apiserver.CRD, warnings []string) {
	if len(warnings) == 0 {
		return
	}
	located := map[string]bool{}
	answers := map[schemaOutline][]string{}
	eachSchema(crd, func(node schemaNode) {
		alone := schemaOutline{typeName: node.Type, format: node.Format}
		if items := crdschema.Items(node.Schema); items != nil && node.XListType != nil {
			alone.listType = *node.XListType
			alone.itemType = items.Type
		}
		if _, asked := answers[alone]; !asked {
			answers[alone] = p.warningsFor(alone)
		}
		for _, warning := range answers[alone] {
			keyword := "x-kubernetes-list-type"
			hint := `make the list "x-kubernetes-list-type: map" with keys, or atomic`
			if strings.Contains(warning, "format") {
				keyword = "format"
				hint = `the server ignores it; remove it, correct it, or use "pattern" for a regular expression`
			}
			located[warning] = true
			p.reportServerWarning(node.path.Key(keyword), warning, hint)
		}
	})
	for _, warning := range slices.DeleteFunc(warnings, func(warning string) bool { return located[warning] }) {
		p.reportServerWarning(manifest.Keys("metadata", "name"), warning, "correct what the warning names")
	}
}

func (p *pass) reportServerWarning(path manifest.Path, warning, hint string) {
	p.report(serverWarningRule, path, "the API server warns: "+warning, hint, withoutPlaces(warning))
}

func (p *pass) warningsFor(alone schemaOutline) []string {
	crd, err := trialCRD(map[string]any{
		"type": alone.typeName, "format": alone.format, "x-kubernetes-list-type": alone.listType,
		"items": map[string]any{"type": alone.itemType},
	})
	if err != nil {
		return nil // Strings always decode.
	}
	return apiserver.WarningsOnCreate(crd, p.options.Version)
}

// The server's warnings have only their text to tell advice from a mistake.
var (
	adviceWarning   = regexp.MustCompile(`(?i)deprecated|is recommended|prefer a |is use "|SessionAffinity is ignored`)
	noEffectWarning = regexp.MustCompile(`non-functional`)
	// Argo CD fixes the names of its finalizers, so nobody can take the advice on them.
	argoFinalizerWarning = regexp.MustCompile(`^metadata\.finalizers: "[\w-]+\.argocd\.argoproj\.io"`)
)

func (p *pass) reportResourceWarnings(answer exchange) {
	for _, warning := range answer.outcome.Warnings {
		isAdvice := p.builtIn && adviceWarning.MatchString(warning) && !noEffectWarning.MatchString(warning)
		if isAdvice || argoFinalizerWarning.MatchString(warning) {
			continue
		}
		path := manifest.Keys("metadata", "name")
		if at, _, _ := strings.Cut(warning, " "); strings.ContainsAny(at, ".[") {
			path = manifest.ParseFieldPath(strings.TrimSuffix(at, ":"), answer.bestReading())
			path = path.Counterpart(answer.bestReading(), p.value)
		}
		hint := "correct what the warning names"
		if strings.Contains(warning, "fractional byte value") {
			hint = `write a whole number of bytes; "m" means thousandths, and "Mi" mebibytes`
		}
		p.reportServerWarning(path, withoutStructs(warning), hint)
	}
}
