package plain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/plain/patched"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: app}]
`

func deploymentWith(oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(deployment)
}

func find(t *testing.T, files testkit.Files) []source.File {
	t.Helper()
	sources, errs := source.Finder{}.Find([]string{files.Write(t)})
	require.Empty(t, errs)
	return sources
}

func placesOf(result finding.Result) (places []string) {
	for _, found := range result.Findings {
		places = append(places, found.Rule+" "+found.Path)
	}
	return places
}

func TestWhatIsUnfinishedExcusesOnlyWhatItCanCause(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	noSelector := deploymentWith("  selector: {matchLabels: {app: web}}\n", "")
	noImage := deploymentWith(", image: app", "")
	patching := func(name string) testkit.Files {
		return testkit.Files{
			"base/a.yaml": noImage, "base/kustomization.yaml": "resources: [a.yaml]",
			"prod/kustomization.yaml": "resources: [../base]\npatches: [{target: {kind: Deployment, name: " + name + "}, path: p.txt}]",
			"prod/p.txt":              `[{"op": "add", "path": "/spec/template/spec/containers/0/image", "value": "web"}]`,
		}
	}
	crd := testkit.Read(t, testkit.Path("testdata", "resources", "crd.yaml"))
	for name, test := range map[string]struct {
		files   testkit.Files
		skipped string
		want    []string
	}{
		"a number":  {testkit.Files{"a.yaml": deploymentWith("1\n  sel", "${N:=1}\n  sel")}, "placeholder", nil},
		"a name":    {testkit.Files{"a.yaml": deploymentWith("web", `"$(NAME)"`)}, "placeholder", nil},
		"no syntax": {testkit.Files{"a.yaml": deploymentWith("web", "${NAME}")}, "placeholder", nil},
		"a CRD": {
			testkit.Files{"a.yaml": strings.Replace(crd, "Namespaced", "${SCOPE}", 1)}, "", []string{"invalid-crd .spec.scope"},
		},
		"no kind": {testkit.Files{"a.yaml": "apiVersion: v1\n"}, "lacks apiVersion, kind or metadata", nil},
		"a misspelt key": {
			testkit.Files{"a.yaml": deploymentWith("replicas: 1", "replcas: ${N}")}, "", []string{"undeclared-key .spec.replcas"},
		},
		"a script": {
			testkit.Files{"a.yaml": configMap + "data:\n  a b: echo ${HOME}\n  port: 1\n"}, "",
			[]string{`invalid-resource .data["a b"]`, "wrong-type .data.port"},
		},
		"SOPS":        {testkit.Files{"a.yaml": configMap + "sops: {mac: x}\n"}, "SOPS", nil},
		"a directive": {testkit.Files{"a.yaml": configMap + "$patch: delete\n"}, "patch", nil},
		"a template":  {testkit.Files{"a.yaml": configMap + "data: {{ .Data }}\n"}, "template", nil},
		"bad syntax":  {testkit.Files{"a.yaml": configMap + "data: [\n"}, "", []string{"syntax "}},
		"common labels": {
			testkit.Files{"a.yaml": noSelector, "kustomization.yaml": "resources: [a.yaml]\ncommonLabels: {app: web}"},
			"", nil,
		},
		"labels that leave the selector": {
			testkit.Files{"a.yaml": noSelector, "kustomization.yaml": "resources: [a.yaml]\nlabels: [{pairs: {a: b}}]"},
			"", []string{"invalid-resource .spec.selector"},
		},
		"labels beside a remote base": {
			testkit.Files{"a.yaml": noImage, "kustomization.yaml": "resources: [a.yaml, https://example.com/a]\ncommonLabels: {a: b}"},
			"", []string{"invalid-resource .spec.template.spec.containers[0].image"},
		},
		"a Namespace that the build names": {
			testkit.Files{
				"a.yaml":             "{apiVersion: v1, kind: Namespace, metadata: {name: _}}",
				"kustomization.yaml": "resources: [a.yaml]\nnamespace: shop",
			},
			"", nil,
		},
		"no labels": {
			testkit.Files{"a.yaml": noSelector, "kustomization.yaml": "resources: [a.yaml]"},
			"", []string{"invalid-resource .spec.selector"},
		},
		"an overlay": {
			patching("web"), "", nil,
		},
		"an overlay of another": {
			patching("db"), "", []string{"invalid-resource .spec.template.spec.containers[0].image"},
		},
		"a build that needs a chart": {
			testkit.Files{"a.yaml": noImage, "kustomization.yaml": "resources: [a.yaml]\nhelmCharts: [{name: a}]"}, "kustomization", nil,
		},
		"a patch of Flux": {
			testkit.Files{"a.yaml": noImage, "b.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
				"metadata: {name: a}\nspec: {patches: [{target: {kind: Deployment}, patch: 'image: web'}]}"},
			"Flux", nil,
		},
		"an assertion":  {testkit.Files{"01-assert.yaml": noSelector}, "assertion", nil},
		"a removed API": {testkit.Files{"a.yaml": deploymentWith("apps/v1", "apps/v1beta2")}, "", []string{"unknown-api .apiVersion"}},
	} {
		t.Run(name, func(t *testing.T) {
			sources := find(t, test.files)
			unit := plain.Files{Sources: sources, Resources: true, Builder: patched.NewBuilder(sources)}
			result := unit.Deploy(t.Context(), deploy.Env{Cluster: cluster.New(rules.Options{Version: kube.Newest})}).Result.Sorted()
			assert.Equal(t, test.want, placesOf(result))
			if test.skipped == "" {
				assert.Empty(t, result.Skipped)
				return
			}
			require.Len(t, result.Skipped, 1)
			assert.Contains(t, result.Skipped[0].Reason, test.skipped)
		})
	}
}

func TestTheFilesOfToolsAreNoObjects(t *testing.T) {
	result := install(find(t, testkit.Files{
		"kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, metadata: {name: a}}",
		"labels.yaml":        "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: a}}",
		"Chart.yaml":         "{apiVersion: v2, name: a}",
		"values.yaml":        "{apiVersion: apps/v1, kind: Deployment, replicas: 1}",
		"kubeconfig.yaml":    "{apiVersion: v1, kind: Config, clusters: []}",
		"kubelet.yaml":       "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}",
		"metadata.yaml":      "{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Metadata, releaseSeries: []}",
		"kind.yaml":          "{apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster}",
	}), kube.Newest)
	assert.Equal(t, finding.Result{Counts: finding.Counts{Files: 8}}, result)
}

func TestAPatchMayGiveACRDItsConversionWebhook(t *testing.T) {
	const schema = "served: true, schema: {openAPIV3Schema: {type: object, properties: {%s: {type: string}}}}"
	files := testkit.Files{
		"a.yaml": "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, old: x}",
		"crd.yaml": fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Thing, plural: things}
  versions: [{name: v1, storage: false, `+schema+`}, {name: v2, storage: true, `+schema+`}]
`, "old", "renamed"),
	}
	assert.Equal(t, []string{"dropped-key .old"}, placesOf(install(find(t, files), kube.Newest)))

	files["kustomization.yaml"] = "resources: [crd.yaml]\npatches: [{path: webhook.yaml}]"
	files["webhook.yaml"] = "{kind: CustomResourceDefinition, metadata: {name: things.example.com}}"
	result := install(find(t, files), kube.Newest)
	assert.Empty(t, result.Findings)
	assert.Len(t, result.Skipped, 2)
}

func TestEachObjectIsCheckedOnItsOwn(t *testing.T) {
	c := cluster.New(rules.Options{Version: kube.Newest})
	require.Empty(t, plain.PutExisting(t.Context(), c, find(t, testkit.Files{"a.yaml": deployment})).Failures)
	sources := find(t, testkit.Files{"a.yaml": deploymentWith("app: web", "app: a"), "b.yaml": deploymentWith("app: web", "app: b")})
	result := plain.Files{Sources: sources, Resources: true}.Deploy(t.Context(), deploy.Env{Cluster: c}).Result
	assert.Equal(t, finding.Result{Counts: finding.Counts{Files: 2, Objects: 2}}, result)
}

func TestAnObjectOnBothSidesIsAnUpdate(t *testing.T) {
	relabelled := deploymentWith("app: web", "app: shop")
	misspelt := deploymentWith("replicas", "replcas")
	crd := testkit.Read(t, testkit.Path("testdata", "resources", "crd.yaml"))
	frozen := strings.Replace(crd, "minimum: 1", "minimum: 1, x-kubernetes-validations: [{rule: self == oldSelf}]", 1)
	const thing = "{apiVersion: resources.example.com/v1, kind: Thing, metadata: {name: a}, spec: {size: "
	selector := []string{"immutable-field .spec.selector.matchLabels.app"}
	for name, test := range map[string]struct {
		old, updated testkit.Files
		want         []string
	}{
		"a selector":     {testkit.Files{"a.yaml": deployment}, testkit.Files{"moved.yaml": relabelled}, selector},
		"a further copy": {testkit.Files{"a.yaml": deployment}, testkit.Files{"a.yaml": deployment, "b.yaml": relabelled}, nil},
		"a removal":      {testkit.Files{"a.yaml": deployment}, testkit.Files{"a.yaml": ""}, nil},
		"an old mistake": {testkit.Files{"a.yaml": misspelt}, testkit.Files{"a.yaml": misspelt}, nil},
		"never stored":   {testkit.Files{"a.yaml": misspelt}, testkit.Files{"a.yaml": relabelled}, nil},
		"a new mistake":  {testkit.Files{"a.yaml": ""}, testkit.Files{"a.yaml": misspelt}, []string{"undeclared-key .spec.replcas"}},
		"beside a placeholder": {
			testkit.Files{"a.yaml": deploymentWith("replicas: 1", "replicas: ${N}")},
			testkit.Files{"a.yaml": deploymentWith("replicas: 1", "replicas: ${N}", "app: web", "app: shop")}, selector,
		},
		"a transition rule": {
			testkit.Files{"crd.yaml": frozen, "a.yaml": thing + "1}}"}, testkit.Files{"crd.yaml": frozen, "a.yaml": thing + "2}}"},
			[]string{"immutable-field .spec.size"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := cluster.New(rules.Options{Version: kube.Newest})
			_, err := plain.Files{Sources: find(t, test.old), Resources: true}.Seed(t.Context(), deploy.Env{Cluster: c})
			require.NoError(t, err)
			files := plain.Files{Sources: find(t, test.updated), Resources: true}
			assert.Equal(t, test.want, placesOf(files.Deploy(t.Context(), deploy.Env{Cluster: c}).Result))
		})
	}
}
