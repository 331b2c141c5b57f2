// Package words puts the facts of a result into its text. It is the last step before a result leaves crdgate, and is
// apart from the formats so that the public packages do not link those.
package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/secret"
)

// Result returns a result as its readers get it. Nothing decides anything by it afterwards.
func Result(result finding.Result) finding.Result {
	result.Findings = slices.Clone(result.Findings)
	for i, f := range result.Findings {
		result.Findings[i] = withoutSecrets(withCircumstances(f))
	}
	return result
}

func withCircumstances(f finding.Finding) finding.Finding {
	c := f.Circumstances
	var message strings.Builder
	for _, part := range []struct {
		holds bool
		text  string
	}{
		{c.Removal, "the chart is removed or renamed, which uninstalls its release: "},
		{c.OldSide, "the old side cannot be compared: "},
		{c.FreshInstall, "on a fresh cluster: "},
		{c.AnyUpgrade, "on any upgrade, "},
		{c.Hook != "", "when this " + c.Hook + " hook runs, "},
		{true, f.Message},
		{c.Recreated, "; with force, Flux first deletes the one that is there"},
		{c.ChartFile != "", fmt.Sprintf(" (%s in the chart's %s)", cmp.Or(f.Object, "it is"), c.ChartFile)},
		{c.FluxSince != "", " (from Flux " + c.FluxSince + "; if yours is older, set --flux-version)"},
		{len(f.KubeVersions) > 0, " (on Kubernetes " + describeReleases(f.KubeVersions) + ")"},
	} {
		if part.holds {
			message.WriteString(part.text)
		}
	}
	f.Message = message.String()
	if f.GoFile != "" {
		f.Hint = cmp.Or(f.GoHint, f.Hint)
	}
	if c.Definition != "" {
		f.Hint += " (by the definition in " + c.Definition + ")"
	}
	return f
}

func describeReleases(names []string) string {
	versions := make([]kube.Version, len(names))
	for i, name := range names {
		versions[i], _ = kube.ParseVersion(name) // A Version has written it.
	}
	return kube.Describe(versions)
}

func withoutSecrets(f finding.Finding) finding.Finding {
	f.ShownUnit = f.Unit
	secrets := secret.TextsOf(f.Secrets...)
	for _, text := range []*string{&f.Message, &f.Object, &f.Path, &f.Example, &f.ExampleUpdate} {
		*text = secrets.Hide(*text)
	}
	return f
}
