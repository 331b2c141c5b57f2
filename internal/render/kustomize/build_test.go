package kustomize

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/testkit"
)

const (
	top       = "app/kustomization.yaml"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
)

// requestFor builds the folder app for a Flux object, which is test.yaml with spec.path on line 4 and more after it.
func requestFor(t *testing.T, files testkit.Files, spec string) Request {
	t.Helper()
	return Request{
		Source: artifact.FromTree(source.Place{Path: files.Write(t), Name: "."}, artifact.Packing{}),
		Path:   "./app",
		Flux:   testkit.Object(t, "kind: Kustomization\nmetadata: {name: apps}\nspec:\n  path: ./app\n"+spec),
	}
}

func placeOf(found finding.Finding) string {
	return fmt.Sprintf("%s:%d", filepath.ToSlash(found.File), found.Line)
}

func TestFailuresAreWhereAPersonEdits(t *testing.T) {
	const listed = "resources: [a.yaml]\n"
	const operation = "patches:\n- target: {kind: ConfigMap}\n" +
		"  patch: |\n    - op: replace\n      path: /x/y\n      value: hunter2\n"
	withBase := func(text string) testkit.Files {
		return testkit.Files{top: "resources: [../base]", "base/kustomization.yaml": text, "base/a.yaml": configMap}
	}
	for _, test := range []struct {
		files          testkit.Files
		place, message string
	}{
		{testkit.Files{"b.yaml": ""}, "test.yaml:4", "no folder"},
		{testkit.Files{"app/values.yaml": "# values\npassword: hunter2"}, "app/values.yaml:2", "not a Kubernetes object"},
		{testkit.Files{"app/a.yaml": "- 1"}, "app/a.yaml:1", "cannot read"},
		{testkit.Files{"app/a.yaml": configMap + "data: [\n"}, "app/a.yaml:4", "does not parse"},
		{testkit.Files{"app/a.yaml": configMap + "data:\n  b: c\n  b: d"}, "app/a.yaml:6", "also on line 5"},
		{testkit.Files{"app/a.yaml": configMap, "app/b.yaml": configMap}, "app/b.yaml:1", "twice; the other is at app/a.yaml:1"},
		{testkit.Files{"app/a.yaml": "kind: A\nmetadata: {name: a}"}, "app/a.yaml:1", "no apiVersion"},
		{testkit.Files{top: "resources:\n- gone.yaml"}, top + ":2", `no "gone.yaml"`},
		{testkit.Files{top: "resources:\n- ../../a.yaml", "a.yaml": configMap}, top + ":2", "the source has no"},
		{testkit.Files{top: "resources:\n- /a.yaml", "a.yaml": configMap}, top + ":2", "absolute"},
		{testkit.Files{top: "resources:\n- b", "app/b/a.yaml": configMap}, top + ":2", "no kustomization.yaml"},
		{testkit.Files{top: "namespace: a\nresources: 3"}, top + ":2", "cannot unmarshal"},
		{testkit.Files{top: "a: ["}, top + ":1", "does not parse"},
		{withBase("resources:\n- ../app"), "base/kustomization.yaml:2", "in turn"},
		{withBase(listed + "resorces: []"), "base/kustomization.yaml:2", `unknown field "resorces"`},
		{withBase(listed + "patches:\n- path: gone.yaml"), "base/kustomization.yaml:3", `no "gone.yaml"`},
		{withBase(listed + operation), "base/kustomization.yaml:6", "does not apply"},
		{withBase(listed + "patches:\n- patch: '[{op: remove, path: /a}]'"), "base/kustomization.yaml:3", "needs a target"},
		{withBase("patches:\n- path: a.yaml"), "base/a.yaml:3", "ConfigMap/a, which is not among"},
		{withBase("patchesStrategicMerge: [a.yaml]"), "base/a.yaml:3", "ConfigMap/a, which is not among"},
		{withBase("configMapGenerator:\n- {name: b, behavior: merge}"), "base/kustomization.yaml:2", "to merge with"},
		{withBase("secretGenerator:\n- {name: b, literals: [hunter2]}"), "base/kustomization.yaml:1", "KEY=VALUE"},
		{withBase("helmCharts: [{name: b}]"), "base/kustomization.yaml:1", "does not inflate"},
		{withBase("transformers: [a.yaml]"), "base/kustomization.yaml:1", "plugin"},
	} {
		output := Build(t.Context(), requestFor(t, test.files, ""))
		assert.True(t, finding.HasError(output.Findings), test.message)
		if !assert.Len(t, output.Findings, 1, test.message) {
			continue
		}
		found := output.Findings[0]
		assert.Equal(t, "kustomize-build", found.Rule)
		assert.Equal(t, test.place, placeOf(found), found.Message)
		assert.Contains(t, found.Message, test.message)
		assert.NotRegexp(t, "hunter2|flux-source|crdgate-", fmt.Sprint(found))
	}
}

func TestNothingIsFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	address := server.URL + "/org/repo"
	plugin := "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL'}"
	for _, text := range []string{
		"resources: [URL]", "bases: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]", "openapi: {path: URL}",
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "patchesJson6902: [{path: URL}]", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [key=URL]}]", "secretGenerator: [{name: a, env: URL}]", "generators: [URL]",
		"transformers: [plugin.yaml]", `validators: ["` + plugin + `"]`, "transformers: [patched]",
		`transformers: ["  ` + plugin + `"]`,
	} {
		files := testkit.Files{
			top: "resources: [../base]", "base/kustomization.yaml": text, "base/plugin.yaml": plugin,
			"base/patched/plugin.yaml": strings.ReplaceAll(plugin, "URL", "local"),
			"base/patched/kustomization.yaml": "resources: [plugin.yaml]\n" +
				`patches: [{target: {name: a}, patch: '[{"op": "replace", "path": "/path", "value": "URL"}]'}]`,
		}
		for name := range files {
			files[name] = strings.ReplaceAll(files[name], "URL", strings.Replace(address, "://", "://user:hunter2@", 1))
		}
		output := Build(t.Context(), requestFor(t, files, ""))
		assert.Equal(t, []string{address}, output.Remote, text)
		assert.Empty(t, output.Findings, text)
		assert.Empty(t, output.Objects, text)
	}
	assert.Zero(t, requests.Load())
}

func TestGitAddressesAreRemote(t *testing.T) {
	for name, want := range map[string]bool{
		"git@example.com:a/b": true, "ssh://example.com/a/b": true, "git::https://example.com/a/b": true,
		"github.com/a/b//c?ref=v1": true, "file:///a/b": true, "../a/b": false, "a@v1.yaml": false, "": false,
	} {
		assert.Equal(t, want, isRemoteBase(name), name)
	}
}

func TestFolderWithoutKustomization(t *testing.T) {
	output := Build(t.Context(), requestFor(t, testkit.Files{
		"app/deep/a.yml": configMap, "app/notes.txt": "text",
		"app/own/kustomization.yaml": "configMapGenerator: [{name: b, options: {disableNameSuffixHash: true}}]",
		"app/own/values.yaml":        "size: 1",
		"extra/kustomization.yaml":   "kind: Component\nnameSuffix: -x",
	}, "  targetNamespace: shop\n  components: [../extra, gone]\n  ignoreMissingComponents: true"))
	require.Empty(t, output.Findings)
	require.Len(t, output.Objects, 2)
	assert.Equal(t, map[string]any{"name": "a-x", "namespace": "shop"}, output.Objects[0].Value["metadata"])
	assert.Equal(t, map[string]any{"name": "b-x", "namespace": "shop"}, output.Objects[1].Value["metadata"])
	assert.Equal(t, Output{}, Build(t.Context(), requestFor(t, testkit.Files{"app/notes.txt": ""}, "")))
}

func TestWarningsStayOffStandardError(t *testing.T) {
	request := requestFor(t, testkit.Files{top: "bases: [a.yaml]\ncommonLabels: {a: b}", "app/a.yaml": configMap}, "")
	captured, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	require.NoError(t, err)
	stderr := os.Stderr
	defer func() { os.Stderr = stderr }()
	os.Stderr = captured
	assert.Len(t, Build(t.Context(), request).Objects, 1)
	require.NoError(t, captured.Close())
	assert.Empty(t, testkit.Read(t, captured.Name()))
}

func TestEncryptedInputs(t *testing.T) {
	const encrypted = "ENC[AES256_GCM,data:YQ==,type:str]"
	output := Build(t.Context(), requestFor(t, testkit.Files{
		top:          "resources: [a.yaml]\nsecretGenerator: [{name: b, envs: [b.env, c.env]}]",
		"app/a.yaml": configMap + "sops: {mac: '" + encrypted + "'}",
		"app/b.env":  "B=" + encrypted + "\nsops_mac=" + encrypted,
		"app/c.env":  "C=" + encrypted + "\nsops_mac=" + encrypted,
	}, "  decryption: {provider: sops}"))
	require.Empty(t, output.Findings)
	require.Len(t, output.Objects, 2)
	assert.Equal(t, encrypted, output.Objects[0].Text("sops", "mac"))
	assert.Equal(t, map[string]string{"B": encrypted, "C": encrypted}, manifest.DataOf(output.Objects[1].Value))
}
