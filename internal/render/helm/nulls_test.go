package helm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestNullsAreMergedAsEachHelmDoes(t *testing.T) {
	files := testkit.Files{}
	for _, file := range txtar.Parse([]byte(testkit.Read(t, testkit.Path("testdata", "nulls.txtar")))).Files {
		files[file.Name] = string(file.Data)
	}
	folder := files.Write(t)
	loaded, err := helm.Load(t.Context(), nil, source.Place{Path: folder + "/chart", Name: "chart"})
	require.NoError(t, err)
	values, err := helm.MergeValues(helm.ValueFlags{ValueFiles: []string{folder + "/given.yaml"}})
	require.NoError(t, err)
	chart, err := loaded.Resolve(t.Context(), helm.Inputs{}, values, "1.34.0")
	require.NoError(t, err)
	empty := cluster.New(rules.Options{Version: kube.Newest})
	for name, release := range map[string]profile.HelmVersion{
		"3.19.0": profile.Helm3, "4.1.1": profile.Helm411, "4.1.3": profile.Helm413, "4.2.0": profile.NewestHelm,
	} {
		rendering, err := chart.Render(t.Context(), helm.Request{Helm: release, Release: "r", Revision: 1, Cluster: empty})
		require.NoError(t, err)
		assert.JSONEq(t, files["want/"+name], rendering.Objects[0].Text("data", "values"), name)
	}
}
