package gate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gate"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func withResources(version kube.Version) gate.Options {
	return gate.Options{Options: rules.Options{Version: version}, Resources: true}
}

func TestResources(t *testing.T) {
	folder := testkit.Path("testdata", "resources")
	sources, errs := source.Finder{}.Find([]string{folder})
	require.Empty(t, errs)
	result := gate.Validate(sources, withResources(kube.Newest))
	testkit.AssertWanted(t, folder, result.Findings)
	assert.Equal(t, finding.Counts{Files: 3, CRDs: 1, Resources: 15, Unchecked: 1}, result.Counts)
}

func input(t *testing.T, name, file string, replacements ...string) source.File {
	text := testkit.Read(t, testkit.Path("testdata", "resources", file))
	return source.FromBytes(name, []byte(strings.NewReplacer(replacements...).Replace(text)))
}

func TestTwoDefinitions(t *testing.T) {
	sources := []source.File{input(t, "thing", "accepted.yaml"), input(t, "a", "crd.yaml"), input(t, "copy", "crd.yaml")}
	assert.Empty(t, gate.Validate(sources, withResources(kube.Newest)).Findings)

	findings := gate.Validate(append(sources, input(t, "b", "crd.yaml", "minimum: 1", "minimum: 5")), withResources(kube.Newest)).Findings
	require.Len(t, findings, 2)
	assert.Contains(t, findings[0].Message, "different definitions in a and b")
	assert.Contains(t, findings[1].Hint, "by the definition in b")
}

func TestNumberFormatsAreEnforcedFrom136(t *testing.T) {
	sources := []source.File{input(t, "crd", "crd.yaml"), input(t, "thing", "accepted.yaml", "limit: 3", "limit: 99999999999")}
	assert.Empty(t, gate.Validate(sources, withResources(35)).Findings)
	assert.NotEmpty(t, gate.Validate(sources, withResources(36)).Findings)
}

func TestResourceThatDoesNotParse(t *testing.T) {
	sources := []source.File{input(t, "crd", "crd.yaml"), input(t, "thing", "accepted.yaml", "[a, b]", "[a, b")}
	findings := gate.Validate(sources, withResources(kube.Newest)).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "syntax", findings[0].Rule)
}
