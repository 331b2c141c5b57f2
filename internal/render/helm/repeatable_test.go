package helm_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

// valueOf renders an expression in a release.
func valueOf(t *testing.T, release, expression string) string {
	t.Helper()
	template := "{apiVersion: v1, kind: ConfigMap, data: {a: {{ " + expression + " | toString | toJson }} }}"
	chart, _, err := render(t, testkit.Chart(template))
	require.NoError(t, err)
	empty := cluster.New(rules.Options{Version: kube.Newest})
	rendering, err := chart.Render(t.Context(), helm.Request{Release: release, Namespace: "default", Revision: 1, Cluster: empty})
	require.NoError(t, err)
	return rendering.Objects[0].Text("data", "a")
}

func TestChanceIsTheSameInEachRunAndDiffersBetweenReleases(t *testing.T) {
	for _, expression := range []string{
		"randAlphaNum 16", "uuidv4", `htpasswd "a" "b"`, `bcrypt "a"`, `(genCA "a" 1).Cert`, `genPrivateKey "rsa"`,
	} {
		value := valueOf(t, "one", expression)
		assert.Equal(t, value, valueOf(t, "one", expression), expression)
		assert.NotEqual(t, value, valueOf(t, "two", expression), expression)
	}
}

func TestRandomTextCoversItsAlphabet(t *testing.T) {
	assert.Regexp(t, `^[a-zA-Z]+[0-9][a-zA-Z0-9]+$`, valueOf(t, "r", "randAlphaNum 8"))
	assert.Regexp(t, `".*'.*\\`, valueOf(t, "r", "randAscii 32"))
}

func TestKeysAndValuesHaveOneOrder(t *testing.T) {
	const dict = `(dict "e" 5 "b" 2 "d" 4 "a" 1 "c" 3)`
	assert.Equal(t, "[a b c d e]", valueOf(t, "r", "keys "+dict))
	assert.Equal(t, "[1 2 3 4 5]", valueOf(t, "r", "values "+dict))
}

func TestNowIsToday(t *testing.T) {
	now, err := time.Parse(time.DateOnly, valueOf(t, "r", `dateInZone "2006-01-02" now "UTC"`))
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), now, 48*time.Hour)
}

func TestSchemaErrorsHaveOneOrder(t *testing.T) {
	files := testkit.Chart("")
	files["values.yaml"] = "{e: 1, b: 1, d: 1, a: 1, c: 1}"
	files["values.schema.json"] = `{"additionalProperties": {"type": "string"}}`
	_, _, err := render(t, files)
	require.Error(t, err)
	assert.Regexp(t, `(?s)/a.*/b.*/c.*/d.*/e`, err.Error())
}
