package cluster_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var (
	options    = rules.Options{Version: kube.Newest}
	configMaps = schema.GroupKind{Kind: "ConfigMap"}
	unit       = cluster.UnitID{Kind: "Test", Name: "a"}
	widgets    = schema.GroupKind{Group: "example.com", Kind: "Widget"}
)

func write(t *testing.T, text string) cluster.Write {
	t.Helper()
	w := cluster.Write{Object: testkit.Object(t, text), Namespace: "default", Origin: cluster.Origin{Unit: unit}}
	if w.Object.IsCRD() {
		w.Definition = cluster.Define(w.Object, options)
	}
	return w
}

func configMap(t *testing.T, namespace, name string) cluster.Write {
	t.Helper()
	return write(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %q, name: %s}}", namespace, name))
}

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}
`

func names(objects []*cluster.Object) (names []string) {
	for _, object := range objects {
		names = append(names, object.ID.String())
	}
	return names
}

func TestListKeepsToItsKindAndNamespace(t *testing.T) {
	c := cluster.New(options)
	for name, namespace := range map[string]string{"x": "b", "z": "a", "w": "a", "v": ""} {
		c.Put(configMap(t, namespace, name))
	}
	assert.Equal(t, []string{"ConfigMap a/w", "ConfigMap a/z"}, names(c.List(configMaps, "a")))
	all := []string{"ConfigMap a/w", "ConfigMap a/z", "ConfigMap b/x", "ConfigMap default/v"}
	assert.Equal(t, all, names(c.List(configMaps, "")))
}

func TestForksChangeOnTheirOwn(t *testing.T) {
	start := cluster.New(options)
	start.Put(configMap(t, "default", "shared"))
	writes := []cluster.Write{configMap(t, "default", "a"), configMap(t, "default", "b"), configMap(t, "default", "c")}
	forks := parallel.Map(writes, func(w cluster.Write) *cluster.Cluster {
		fork := start.Fork()
		fork.Put(w)
		fork.Delete(fork.IDOf(configMaps, "default", "shared"))
		fork.Remember(unit, []*manifest.Object{w.Object})
		return fork
	})
	assert.Equal(t, []string{"ConfigMap default/shared"}, names(start.List(configMaps, "")))
	assert.Zero(t, start.Record(unit).Revision)
	assert.Equal(t, []string{"ConfigMap default/b"}, names(forks[1].List(configMaps, "")))
	assert.Equal(t, 1, forks[1].Record(unit).Revision)
}

func TestACRDBringsItsKindAndTakesItsObjects(t *testing.T) {
	c := cluster.New(options)
	crd := write(t, widgetCRD)
	widget := write(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: 1}")
	assert.False(t, c.Fork().Write(widget).Judged)
	assert.NotContains(t, c.APIVersions(), "example.com/v1/Widget")

	c.Put(crd)
	assert.Contains(t, c.APIVersions(), "example.com/v1/Widget")
	assert.Empty(t, c.Write(widget).Findings)
	assert.Equal(t, []string{"Widget a"}, names(c.List(widgets, "ignored")))
	refused := c.Write(write(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: b}, size: big}"))
	require.Len(t, refused.Findings, 1)
	assert.Equal(t, "wrong-type", refused.Findings[0].Rule)

	c.Delete(c.Identify(crd.Object, ""))
	assert.Empty(t, c.List(widgets, ""))
	assert.False(t, c.ServesGroup(schema.GroupVersion{Group: "example.com", Version: "v1"}))
}

func TestASecretReadsBackAsData(t *testing.T) {
	c := cluster.New(options)
	secret := write(t, "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: text}}")
	c.Write(secret)
	value := c.Get(c.Identify(secret.Object, "default")).Value()
	assert.Equal(t, map[string]any{"key": "dGV4dA=="}, value["data"])
	assert.NotContains(t, value, "stringData")
}

func TestWhatIsReplayedCanBeReplayedInTurn(t *testing.T) {
	start := cluster.New(options)
	first, second, third := start.Fork(), start.Fork(), start.Fork()
	first.Put(configMap(t, "default", "a"))
	first.SetRecord(unit, cluster.Record{Revision: 3})
	second.Replay(first.Changes())
	third.Replay(second.Changes())
	assert.Len(t, third.List(configMaps, "default"), len(first.List(configMaps, "default")))
	assert.Equal(t, 3, third.Record(unit).Revision)
}
