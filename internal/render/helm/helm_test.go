package helm_test

import (
	"crypto/tls"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func render(t *testing.T, files testkit.Files) (*helm.Resolved, *helm.Rendering, error) {
	t.Helper()
	loaded, err := helm.Load(t.Context(), nil, source.Place{Path: files.Write(t), Name: "app", Revision: "main"})
	require.NoError(t, err)
	chart, err := loaded.Resolve(t.Context(), helm.Inputs{}, helm.Values{}, "1.34.0")
	require.NoError(t, err)
	empty := cluster.New(rules.Options{Version: kube.Newest})
	rendering, err := chart.Render(t.Context(), helm.Request{Release: "r", Namespace: "default", Revision: 1, Cluster: empty})
	return chart, rendering, err
}

func TestObjectsHaveTheirRolesAndPlaces(t *testing.T) {
	files := testkit.Chart(`{{ .Files.Get "plain.yaml" }}
---
{apiVersion: v1, kind: Pod, metadata: {name: {{ .Release.Name }}, annotations: {helm.sh/hook: test}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: b, annotations: {helm.sh/hook: crd-install}}}
`)
	files["plain.yaml"] = "{apiVersion: v1, kind: Pod, metadata: {name: a}}\n"
	_, rendering, err := render(t, files)
	require.NoError(t, err)
	require.Len(t, rendering.Objects, 3)
	for i, want := range []struct {
		role     helm.Role
		where    string
		rendered bool
	}{
		{helm.InManifest, "main:app/plain.yaml", false},
		{helm.InHook, "main:app/templates/a.yaml", true},
		{helm.InUnknownHook, "main:app/templates/a.yaml", false},
	} {
		object := rendering.Objects[i]
		assert.Equal(t, want.role, object.Role)
		assert.Equal(t, filepath.FromSlash(want.where), object.Where())
		assert.Equal(t, want.rendered, object.Document.File.Rendered)
	}
}

func TestAFailureIsAtItsLineAndKeepsItsKeyWhenThatMoves(t *testing.T) {
	chart, rendering, err := render(t, testkit.Chart(`{{ fail "no" }}`))
	require.Error(t, err)
	assert.True(t, helm.IsRefusal(err))
	first := chart.Failure(err, rendering)

	chart, rendering, err = render(t, testkit.Chart("\n\n  "+`{{ fail "no" }}`))
	require.Error(t, err)
	moved := chart.Failure(err, rendering)
	assert.Equal(t, 3, moved.Line)
	assert.Equal(t, first.Key(), moved.Key())

	chart, rendering, err = render(t, testkit.Chart(`{{ .Values.no.such }}`))
	require.Error(t, err)
	assert.False(t, helm.IsRefusal(err))
	assert.NotEqual(t, first.Key(), chart.Failure(err, rendering).Key())
}

func TestMergeValues(t *testing.T) {
	folder := testkit.Files{"values.yaml": "{a: file, b: file, c: file}"}.Write(t)
	values, err := helm.MergeValues(helm.ValueFlags{
		ValueFiles: []string{filepath.Join(folder, "values.yaml")},
		JSONValues: []string{`{"b": "json", "c": "json"}`},
		Values:     []string{"c=set"},
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"a": "file", "b": "json", "c": "set"}, values.Given)

	_, err = helm.MergeValues(helm.ValueFlags{ValueFiles: []string{folder}})
	assert.ErrorContains(t, err, "it is a folder")
}

func TestCertificatesCanSignEachOther(t *testing.T) {
	_, rendering, err := render(t, testkit.Chart(`{{ $ca := genCA "ca" 1 }}{{ $leaf := genSignedCert "leaf" nil (list "a") 1 $ca }}
{{ $own := genSelfSignedCert "own" nil nil 1 }}
apiVersion: v1
kind: Secret
stringData: {cert: {{ quote $leaf.Cert }}, key: {{ quote $leaf.Key }}, own: {{ quote $own.Cert }} }`))
	require.NoError(t, err)
	secret := rendering.Objects[0]
	_, err = tls.X509KeyPair([]byte(secret.Text("stringData", "cert")), []byte(secret.Text("stringData", "key")))
	assert.NoError(t, err)
	assert.Contains(t, secret.Text("stringData", "own"), "BEGIN CERTIFICATE")
}
