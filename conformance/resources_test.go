//go:build conformance

package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestResources(t *testing.T) {
	read := func(name string) string { return testkit.Read(t, testkit.Path("testdata/resources", name)) }
	crd := parse(t, read("crd.yaml"))
	install(t, crd)
	definition, _ := rules.CRD(testkit.Object(t, read("crd.yaml")), live.options)
	require.False(t, definition.Refused)
	kinds := map[kube.Version]apiserver.Kind{}
	for release := live.options.Version; release <= kube.Newest; release++ {
		kinds[release] = apiserver.KindOf(definition.CRD, release)
	}
	compare := func(manifestText string) verdict {
		resource := parse(t, manifestText)
		want, why := serverVerdict(t, collectionOf(crd, resource), resource)
		options := optionsFor(t, manifestText, why)
		findings := rules.Resource(testkit.Object(t, manifestText), kinds[options.Version], apiserver.Request{}, options).Findings
		isRefused := slices.ContainsFunc(findings, func(f finding.Finding) bool {
			return f.Severity == finding.Error && f.Rule != "dropped-key"
		})
		assert.Equal(t, want, gateVerdict(findings, isRefused), "%s\nserver: %s\ncrdgate: %+v", manifestText, why, findings)
		return want
	}
	require.Equal(t, whole, compare(read("accepted.yaml")))
	for document := range strings.SplitSeq(read("mistakes.yaml"), "---\n") {
		if strings.Contains(document, "kind: Thing") {
			compare(document)
		}
	}
	seen := map[verdict]int{}
	for seed := range uint64(2000) {
		resource := parse(t, read("accepted.yaml"))
		mutate(testkit.NewRandom(seed), resource)
		seen[compare(encode(t, resource))]++
	}
	requireAllVerdicts(t, seen)
}
