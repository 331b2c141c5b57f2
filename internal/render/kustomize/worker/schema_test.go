package worker

import (
	"strings"
	"testing"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

const (
	plantAndPod = `{apiVersion: example.com/v1, kind: Plant, metadata: {name: a}, spec: {parts: [{name: root}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: first}]}}
`
	addToBothLists = `resources: [../objects.yaml]
namespace: garden
patches:
- patch: '{apiVersion: example.com/v1, kind: Plant, metadata: {name: a}, spec: {parts: [{name: leaf}]}}'
- patch: '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: second}]}}'
`
	// With this schema, a patch adds to a Plant's parts. Without it, the patch replaces them.
	plantSchema = `{"definitions": {"Plant": {
"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Plant"}],
"properties": {"spec": {"properties": {"parts": {
  "type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"
}}}}}}}`
)

func TestAKeptSchemaBuildsWhatFluxBuilds(t *testing.T) {
	files := filesys.MakeFsInMemory()
	for name, text := range map[string]string{
		"/objects.yaml":              plantAndPod,
		"/schema.json":               plantSchema,
		"/plain/kustomization.yaml":  addToBothLists,
		"/own/kustomization.yaml":    addToBothLists + "openapi: {path: ../schema.json}\n",
		"/above/kustomization.yaml":  "resources: [../own]\n",
		"/broken/kustomization.yaml": "resources: [gone.yaml]\nopenapi: {path: ../schema.json}\n",
	} {
		require.NoError(t, files.WriteFile(name, []byte(text)))
	}
	folders := strings.Fields("/plain /own /plain /above /plain /broken /plain")
	buildAll := func(build func(filesys.FileSystem, string) (resmap.ResMap, error)) (results []string) {
		for _, folder := range folders {
			built, err := build(files, folder)
			if err != nil {
				results = append(results, err.Error())
				continue
			}
			text, err := built.AsYaml()
			require.NoError(t, err)
			results = append(results, string(text))
		}
		return results
	}

	want := buildAll(fluxkustomize.Build)
	require.NotContains(t, want[0], "root")
	require.Contains(t, want[1], "root")
	assert.Equal(t, want, buildAll(buildKeepingSchema))
}
