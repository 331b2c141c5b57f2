package deploy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestWorkIsRepeatedOnlyIfWhatItReadsDiffers(t *testing.T) {
	clusterWith := func(name, value string) *cluster.Cluster {
		c := cluster.New(rules.Options{Version: kube.Newest})
		text := "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {key: " + value + "}}"
		c.Put(cluster.Write{Object: testkit.Object(t, text), Namespace: "default"})
		return c.Fork()
	}
	made := cluster.ID{GroupKind: cluster.NamespaceKind, Name: "made"}
	isRepeated := func(memo *deploy.Memo, c *cluster.Cluster, setting string) (hasRun bool) {
		env := deploy.Env{Cluster: c, Memo: memo, Files: &source.Reader{}}
		deploy.Recall(env, deploy.InputsOf([]string{setting}), func(env deploy.Env) deploy.Outcome {
			hasRun = true
			env.Files.Open("new/file")
			env.Cluster.Get(cluster.ID{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Namespace: "default", Name: "read"})
			env.Cluster.EnsureNamespace(made.Name)
			return deploy.Outcome{}
		})
		assert.NotNil(t, c.Get(made))
		assert.Len(t, env.Files.Paths(), 1)
		return hasRun
	}
	memo := deploy.NewMemo()
	assert.True(t, isRepeated(memo, clusterWith("read", "one"), "a"))

	same := memo.For(func(string) (string, bool) { return "old/file", true })
	assert.False(t, isRepeated(same, clusterWith("read", "one"), "a"))
	assert.True(t, isRepeated(same, clusterWith("read", "one"), "b"), "other inputs")
	assert.True(t, isRepeated(same, clusterWith("read", "two"), "a"), "another object")
	assert.True(t, isRepeated(same, clusterWith("unread", "one"), "a"), "no object")
	changed := memo.For(func(string) (string, bool) { return "old/file", false })
	assert.True(t, isRepeated(changed, clusterWith("read", "one"), "a"), "another file")
}
