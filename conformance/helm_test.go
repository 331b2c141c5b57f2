//go:build conformance

package conformance

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/chart"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

// release is one release in a namespace of the same name.
type release struct {
	t    *testing.T
	name string
}

func newRelease(t *testing.T, name string) release {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	_, err := apply(t, "/api/v1/namespaces", map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}, false)
	require.NoError(t, err)
	return release{t, name}
}

func (r release) helm(arguments ...string) (string, error) {
	command := exec.Command(filepath.Join(live.assets, "helm"), append(arguments, "--namespace", r.name)...)
	home := r.t.TempDir()
	command.Env = []string{"KUBECONFIG=" + live.path("kubeconfig"), "HOME=" + home, "PATH=" + os.Getenv("PATH")}
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return string(output), nil
}

func (r release) check(path, upgradeFrom string) finding.Result {
	options := chart.Options{Options: live.options, Release: r.name, Namespace: r.name, UpgradeFrom: upgradeFrom, Pool: source.NewPool()}
	result := chart.Check(chart.Location{Path: path, Named: true}, options)
	require.Empty(r.t, result.Failures)
	return result
}

// agree requires that Helm fails where crdgate gives an error, and succeeds where it gives no
// reason for doubt. Those reasons are a race, a refused adoption, and a missing prerequisite.
func (r release) agree(result finding.Result, helmErr error) {
	fails := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		racesInFolder := f.Rule == "crd-ordering" && strings.Contains(f.File, "/crds/")
		return f.Severity == finding.Error && f.Rule != "crd-deleted" && f.Example == "" && !racesInFolder
	})
	mayFail := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return slices.Contains([]string{"crd-ordering", "crd-ownership", "crd-not-installed"}, f.Rule) && !strings.HasPrefix(f.Message, "on a fresh cluster")
	}) || slices.ContainsFunc(result.Notes, func(note finding.Note) bool { return note.Kind == finding.Prerequisite })
	if fails || !mayFail {
		assert.Equal(r.t, fails, helmErr != nil, "helm: %v\ncrdgate: %+v", helmErr, result)
	}
}

func TestHelmInstall(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/charts/*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := newRelease(t, filepath.Base(path))
			result := r.check(path, "")
			_, err := r.helm("install", r.name, path)
			if r.agree(result, err); err != nil {
				return
			}
			installed, err := r.helm("get", "manifest", r.name)
			require.NoError(t, err)
			for _, f := range result.Findings {
				if f.Rule == "skipped-on-install" {
					assert.NotContains(t, installed, "/templates/"+filepath.Base(f.File), "%s was installed", f.Object)
				}
			}
		})
	}
}

func TestHelmUpgrade(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/upgrades/*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := newRelease(t, filepath.Base(path))
			crd := "widgets." + r.name + ".example.com"
			_, err := r.helm("install", r.name, path+"/old")
			require.NoError(t, err)
			require.Equal(t, "True", condition(t, crd, "Established"))

			result := r.check(path+"/new", path+"/old")
			_, err = r.helm("upgrade", r.name, path+"/new")
			r.agree(result, err)
			stored, err := get(crdsPath, crd)
			deleted := err != nil || text(stored, "metadata", "deletionTimestamp") != ""
			assert.Equal(t, deleted, slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == "crd-deleted" }))
		})
	}
}

func TestHelmReleaseSize(t *testing.T) {
	for i, test := range testkit.BulkyCharts {
		r, path := newRelease(t, fmt.Sprint("bulky-", i)), test.Write(t)
		_, err := r.helm("install", r.name, path)
		r.agree(r.check(path, ""), err)
	}
}
