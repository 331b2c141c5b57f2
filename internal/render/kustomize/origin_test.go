package kustomize

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  paused: false
  template:
    spec:
      containers:
      - name: first
        image: first
        args: [a]
      - name: second
        image: second
        tty: false
        stdin: true
`

func assertPlaces(t *testing.T, object *manifest.Object, places map[string]string) {
	t.Helper()
	for field, want := range places {
		found := object.Finding(rules.KustomizeBuild, manifest.ParseFieldPath(field, object.Value), "", "")
		assert.Equal(t, want, placeOf(found), field)
		assert.Equal(t, object.ID(), found.Object)
	}
}

func TestValuesAreTracedToWhatSetThem(t *testing.T) {
	output := Build(t.Context(), requestFor(t, testkit.Files{
		"base/web.yaml":           deployment,
		"base/kustomization.yaml": "resources: [web.yaml]\nnamePrefix: my-\nsecretGenerator:\n- {name: key, literals: [a=hunter2]}",
		"app/patch.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  template:
    spec:
      containers:
      - name: second
        tty: true
`,
		top: `resources: [../base]
images: [{name: first, newTag: v2}]
patches:
- path: patch.yaml
- target: {kind: Deployment, name: my-web}
  patch: |
    - op: add
      path: /spec/template/spec/containers/1/args/-
      value: b
    - op: remove
      path: /spec/paused
    - op: add
      path: /metadata/annotations
      value: {note: a}
- target: {kind: Deployment, labelSelector: no=match}
  patch: '[{"op": "replace", "path": "/spec/template", "value": {}}]'
`,
	}, `  targetNamespace: shop
  commonMetadata: {labels: {team: a}}
  patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
`))
	require.Empty(t, output.Findings)
	require.Len(t, output.Objects, 2)
	web := *output.Objects[0]
	assert.Equal(t, map[string]string{"note": "a"}, web.Annotations())
	// The patch has moved the second container to the front.
	assertPlaces(t, &web, map[string]string{
		"metadata.name":                            "base/web.yaml:3",
		"metadata.namespace":                       "test.yaml:5",
		"metadata.labels.team":                     "test.yaml:6",
		"metadata.annotations.note":                top + ":14",
		"spec.replicas":                            "test.yaml:13",
		"spec.paused":                              top + ":11",
		"spec.selector":                            "base/web.yaml:4",
		"spec.template.spec.containers[0].tty":     "app/patch.yaml:10",
		"spec.template.spec.containers[0].stdin":   "base/web.yaml:16",
		"spec.template.spec.containers[0].ports":   "base/web.yaml:13",
		"spec.template.spec.containers[1].image":   top + ":2",
		"spec.template.spec.containers[1].args[0]": "base/web.yaml:12",
		"spec.template.spec.containers[1].args[1]": top + ":9",
	})
	found := output.Objects[1].Finding(rules.KustomizeBuild, manifest.Keys("data", "a"), "", "")
	assert.Equal(t, "base/kustomization.yaml:4", placeOf(found))
	assert.Empty(t, found.Excerpt)
}

func TestBaseThatIsIncludedTwice(t *testing.T) {
	overlay := func(prefix string) string {
		return "resources: [../base]\nnamePrefix: " + prefix + "\nreplicas: [{name: web, count: 2}]"
	}
	output := Build(t.Context(), requestFor(t, testkit.Files{
		"base/web.yaml": deployment, "base/kustomization.yaml": "resources: [web.yaml]",
		"a/kustomization.yaml": overlay("a-"), "b/kustomization.yaml": overlay("b-"), top: "resources: [../a, ../b]",
	}, ""))
	require.Len(t, output.Objects, 2)
	assertPlaces(t, output.Objects[0], map[string]string{"spec.replicas": "a/kustomization.yaml:3"})
	assertPlaces(t, output.Objects[1], map[string]string{"spec.replicas": "b/kustomization.yaml:3"})
}

func TestFluxObjectThatIsItselfBuilt(t *testing.T) {
	request := requestFor(t, testkit.Files{
		"child/web.yaml": deployment,
		"app/child.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: child}",
	}, `  patches:
  - patch: |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: child}
      spec:
        patches:
        - target: {name: web}
          patch: |
            - op: replace
              path: /spec/replicas
              value: 5
`)
	parent := Build(t.Context(), request)
	require.Len(t, parent.Objects, 1)
	child := Build(t.Context(), Request{Source: request.Source, Path: "child", Flux: parent.Objects[0]})
	require.Len(t, child.Objects, 1)
	assertPlaces(t, child.Objects[0], map[string]string{"spec.replicas": "test.yaml:16"})
	text, isUnquoted := child.Objects[0].Unquoted(manifest.Keys("spec", "replicas"))
	assert.True(t, isUnquoted)
	assert.Equal(t, "5", text)
}

func TestPostRender(t *testing.T) {
	secret := testkit.Object(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: a}")
	objects := []*manifest.Object{secret, testkit.Object(t, configMap), testkit.Object(t, deployment)}
	const renderers = `spec:
  postRenderers:
  - kustomize:
      patches:
      - patch: '{apiVersion: v1, kind: Secret, metadata: {name: a}, $patch: delete}'
  - kustomize:
      images: [{name: second, newTag: v2}]
`
	rendered, findings := PostRender(t.Context(), objects, testkit.Object(t, renderers))
	require.Empty(t, findings)
	assert.Nil(t, rendered[0])
	assert.Same(t, objects[1], rendered[1])
	assertPlaces(t, rendered[2], map[string]string{"spec.template.spec.containers[1].image": "test.yaml:7", "spec": "test.yaml:4"})

	rendered, findings = PostRender(t.Context(), objects, testkit.Object(t, renderers+"  commonMetadata: {labels: {team: a}}"))
	require.Empty(t, findings)
	assert.Equal(t, "a", rendered[1].Text("metadata", "labels", "team"))
	assert.Empty(t, objects[1].Text("metadata", "labels", "team"))
	assertPlaces(t, rendered[2], map[string]string{"metadata.labels.team": "test.yaml:8"})

	_, findings = PostRender(t.Context(), objects[1:], testkit.Object(t, renderers))
	require.Len(t, findings, 1)
	assert.Equal(t, "test.yaml:5", placeOf(findings[0]))
}
