package pipeline_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

// variedPlatform has inputs of each kind that can be unknown, and objects whose fields depend on each other.
var variedPlatform = testkit.Files{
	"cluster/units.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: other, namespace: flux-system}
spec: {interval: 1h, url: "https://git.example.com/other"}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: infra, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./infra, sourceRef: {kind: GitRepository, name: flux-system}} # infra
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 1h
  prune: true
  path: ./apps
  sourceRef: {kind: GitRepository, name: flux-system}
  dependsOn: [{name: infra}]
  postBuild: {substituteFrom: [{kind: Secret, name: variables}]}
`,
	"infra/kustomization.yaml": "resources: [namespace.yaml]",
	"infra/namespace.yaml":     "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
	"apps/kustomization.yaml":  "resources: [web.yaml, release.yaml, base.yaml]\npatches: [{path: patch.yaml}]",
	"apps/base.yaml":           "{apiVersion: v1, kind: ConfigMap, metadata: {name: base, namespace: default}}",
	"apps/patch.yaml":          "{apiVersion: v1, kind: ConfigMap, metadata: {name: base, namespace: default}, data: {a: b}}",
	"apps/web.yaml": `apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: ${namespace}
spec:
  type: ${type}
  externalTrafficPolicy: Local
  ports:
    - port: ${port}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector:
    matchLabels:
      app: ${app}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes:
        - name: ${volume}
      containers:
        - name: web
          image: web
          imagePullPolicy: ${policy}
          volumeMounts: [{name: data, mountPath: /data}]
          resources:
            requests: {memory: 1Gi}
            limits:
              memory: ${memory}
`,
	"apps/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db, namespace: shop}
spec:
  interval: ${interval}
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}} # chart
  valuesFrom: [{kind: Secret, name: values}]
  values:
    port: ${port}
    mode: ${mode}
    legacy:
      enabled: ${legacy}
`,
	"chart/Chart.yaml":         "{apiVersion: v2, name: db, version: 1.0.0}",
	"chart/values.yaml":        `host: ""`,
	"chart/values.schema.json": `{"required": ["password"], "properties": {"port": {"type": "integer"}}}`,
	"chart/templates/a.yaml": `{{ if not (has .Values.mode (list "single" "many")) }}{{ fail "no such mode" }}{{ end }}
apiVersion: v1
kind: Service
metadata:
  name: db-{{ .Values.host }}
spec:
  ports:
    - port: {{ int .Values.port }}
{{- if .Values.legacy.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: Not_A_Name}
{{- end }}
`,
}

// choices start with a sound value.
var choices = map[string][]string{
	"namespace": {"shop", "shpo"}, "type": {"NodePort", "ClusterIP", "Nodeport"}, "port": {"80", "70000"}, "app": {"web", "other"},
	"volume": {"data", "cache"}, "policy": {"Always", "Sometimes"}, "memory": {"2Gi", "1Mi"}, "interval": {"1h", "often"},
	"mode": {"single", "none"}, "legacy": {"false", "true"},
}

func errorPlaces(t *testing.T, files testkit.Files) (places []string) {
	root := files.Write(t)
	step := pipeline.Platform{Root: root, Entry: root + "/cluster", Charts: t.TempDir()}
	for _, f := range run(t, pipeline.Plan{Steps: []pipeline.Step{step}}).Findings {
		if f.Severity == finding.Error && f.Rule != rules.UncheckedUnit.Name {
			places = append(places, fmt.Sprint(f.Rule, " ", strings.TrimPrefix(f.File, root), " ", f.Path))
		}
	}
	return places
}

func TestAnUnknownAddsNoError(t *testing.T) {
	const secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s, namespace: %s}\nstringData: {%s}\n"
	replace := func(file, old, replacement string) func(testkit.Files) {
		return func(files testkit.Files) { files[file] = strings.Replace(files[file], old, replacement, 1) }
	}
	hiders := map[string]func(testkit.Files){
		"variables": func(files testkit.Files) { delete(files, "cluster/variables.yaml") },
		"values":    replace("infra/kustomization.yaml", ", values.yaml", ""),
		"source":    replace("cluster/units.yaml", "name: flux-system}} # infra", "name: other}}"),
		"chart":     replace("apps/release.yaml", "name: flux-system, namespace", "name: other, namespace"),
		"base":      replace("apps/kustomization.yaml", "base.yaml", "https://example.com/base.yaml"),
		"namespace": replace("infra/kustomization.yaml", "namespace.yaml", "https://example.com/namespace.yaml"),
	}
	rapid.Check(t, func(r *rapid.T) {
		var plain, encrypted []string
		for _, name := range slices.Sorted(maps.Keys(choices)) {
			value := choices[name][0]
			if rapid.IntRange(0, 5).Draw(r, "spoil "+name) == 5 {
				value = rapid.SampledFrom(choices[name]).Draw(r, name)
			}
			plain = append(plain, fmt.Sprintf("%s: %q", name, value))
			if rapid.Bool().Draw(r, "encrypt "+name) {
				value = "ENC[AES256_GCM,data:AA]"
			}
			encrypted = append(encrypted, fmt.Sprintf("%s: %q", name, value))
		}
		files := maps.Clone(variedPlatform)
		files["cluster/variables.yaml"] = fmt.Sprintf(secret, "variables", "flux-system", strings.Join(plain, ", "))
		files["infra/values.yaml"] = fmt.Sprintf(secret, "values", "shop", "values.yaml: '{host: main, password: p}'")
		replace("infra/kustomization.yaml", "]", ", values.yaml]")(files)
		known := errorPlaces(t, files)

		files["cluster/variables.yaml"] = fmt.Sprintf(secret, "variables", "flux-system", strings.Join(encrypted, ", "))
		files["cluster/variables.yaml"] += "sops: {mac: a}"
		anyHider := rapid.SampledFrom(slices.Sorted(maps.Keys(hiders)))
		for _, name := range rapid.SliceOfNDistinct(anyHider, 0, 2, rapid.ID).Draw(r, "hidden") {
			hiders[name](files)
		}
		added := slices.DeleteFunc(errorPlaces(t, files), func(place string) bool { return slices.Contains(known, place) })
		// An error of the chart as a whole keeps its objects from being seen at all.
		if !slices.ContainsFunc(known, func(place string) bool { return strings.HasPrefix(place, rules.ChartRender.Name) }) {
			assert.Empty(r, added)
		}
	})
}
