package deploy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestRunNotesWhatAUnitReads(t *testing.T) {
	const template = `{{ lookup "v1" "Secret" "default" "login" | len }}{{ .Capabilities.APIVersions.Has "example.com/v1" }}`
	folder := testkit.Chart("# " + template).Write(t)
	start := cluster.New(rules.Options{Version: kube.Newest})
	unit := release.Alone(source.OnDisk(folder), release.Settings{Actions: profile.Helm()})

	reads := deploy.Run(t.Context(), unit, deploy.Env{Cluster: start.Fork(), Profile: profile.Profile{KubeVersion: "1.34.0"}}).Reads

	assert.Equal(t, []string{folder}, reads.Files)
	login := cluster.ID{GroupKind: schema.GroupKind{Kind: "Secret"}, Namespace: "default", Name: "login"}
	assert.Contains(t, reads.Cluster, cluster.Read{Object: login})
	assert.Contains(t, reads.Cluster, cluster.Read{API: schema.GroupVersionKind{Group: "example.com", Version: "v1"}})
	assert.NotContains(t, reads.Cluster, cluster.Read{}, "it depends on all of the cluster")
}
