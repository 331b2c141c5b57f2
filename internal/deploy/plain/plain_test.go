package plain_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func install(sources []source.File, version kube.Version) finding.Result {
	files := plain.Files{Sources: sources, Resources: true}
	env := deploy.Env{Cluster: cluster.New(rules.Options{Version: version})}
	return words.Result(files.Deploy(context.Background(), env).Result.Sorted())
}

func TestResources(t *testing.T) {
	folder := testkit.Path("testdata", "resources")
	sources, errs := source.Finder{}.Find([]string{folder})
	require.Empty(t, errs)
	result := install(sources, kube.Newest)
	testkit.AssertWanted(t, folder, result.Findings)
	assert.Equal(t, finding.Counts{Files: 3, CRDs: 1, Resources: 15, Unchecked: 1}, result.Counts)
}

func input(t *testing.T, name, file string, replacements ...string) source.File {
	text := testkit.Read(t, testkit.Path("testdata", "resources", file))
	return source.FromBytes(name, []byte(strings.NewReplacer(replacements...).Replace(text)))
}

func TestTwoDefinitions(t *testing.T) {
	sources := []source.File{input(t, "thing", "accepted.yaml"), input(t, "a", "crd.yaml"), input(t, "copy", "crd.yaml")}
	assert.Empty(t, install(sources, kube.Newest).Findings)

	findings := install(append(sources, input(t, "b", "crd.yaml", "minimum: 1", "minimum: 5")), kube.Newest).Findings
	require.Len(t, findings, 2)
	assert.Contains(t, findings[0].Message, "different definitions in a and b")
	assert.Contains(t, findings[1].Hint, "by the definition in b")
}

func TestNumberFormatsAreEnforcedFrom136(t *testing.T) {
	sources := []source.File{input(t, "crd", "crd.yaml"), input(t, "thing", "accepted.yaml", "limit: 3", "limit: 99999999999")}
	assert.Empty(t, install(sources, 35).Findings)
	assert.NotEmpty(t, install(sources, 36).Findings)
}

func TestResourceThatDoesNotParse(t *testing.T) {
	sources := []source.File{input(t, "crd", "crd.yaml"), input(t, "thing", "accepted.yaml", "[a, b]", "[a, b")}
	findings := install(sources, kube.Newest).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "syntax", findings[0].Rule)
}

func TestUpgradeReportsOnlyWhatTheChangeBrings(t *testing.T) {
	c := cluster.New(rules.Options{Version: kube.Newest})
	gone := input(t, "gone", "crd.yaml", "things", "others", "Thing", "Other")
	unread, err := plain.Files{Sources: []source.File{input(t, "old", "crd.yaml"), gone}}.Seed(t.Context(), deploy.Env{Cluster: c})
	require.NoError(t, err)
	assert.Empty(t, unread.Findings)

	tightened := plain.Files{Sources: []source.File{input(t, "new", "crd.yaml", "minimum: 1", "minimum: 5")}}
	result := tightened.Deploy(t.Context(), deploy.Env{Cluster: c}).Result.Sorted()
	require.Len(t, result.Findings, 2)
	assert.Equal(t, "crd-removed", result.Findings[0].Rule)
	assert.Equal(t, "validation-tightened", result.Findings[1].Rule)
	assert.Equal(t, 2, result.CRDs)
}

func TestAFileIsReadOnceHoweverManyCRDsItHolds(t *testing.T) {
	var bundle strings.Builder
	for _, name := range []string{"a", "b", "c"} {
		// They all claim one kind, and the resource below needs each of them.
		text, _ := input(t, "", "crd.yaml", "things", name+"things").Bytes()
		bundle.WriteString("---\n" + string(text))
	}
	reads := 0
	file := source.File{Name: "bundle", Bytes: func() ([]byte, error) {
		reads++
		return []byte(bundle.String()), nil
	}}
	result := install([]source.File{file, input(t, "thing", "accepted.yaml")}, kube.Newest)
	assert.Equal(t, 2, result.Count(finding.Error), "two name conflicts")
	assert.Equal(t, 1, result.Resources)
	assert.Equal(t, 1, reads)
}

func TestExistingObjectsDoNotDependOnTheOrderOfFiles(t *testing.T) {
	crd := input(t, "z-crd", "crd.yaml", "Namespaced", "Cluster")
	c := cluster.New(rules.Options{Version: kube.Newest})
	assert.Empty(t, plain.PutExisting(t.Context(), c, []source.File{input(t, "a-thing", "accepted.yaml"), crd}).Failures)
	things := c.List(schema.GroupKind{Group: "resources.example.com", Kind: "Thing"}, "")
	require.NotEmpty(t, things)
	assert.Empty(t, things[0].ID.Namespace)
}
