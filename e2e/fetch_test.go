package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/internal/testkit/chartserver"
)

const serviceTemplate = `apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec:
  ports: [{port: {{ .Values.port }}}]
`

// remoteReleases takes the URLs of a Helm repository and of a registry, and then a port for each release.
const remoteReleases = `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: web, namespace: flux-system}
spec: {interval: 1h, url: "%s"}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: db, namespace: flux-system}
spec: {interval: 1h, url: "%s/db", insecure: true, ref: {semver: 2.x}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: flux-system}
spec:
  interval: 1h
  chart:
    spec: {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: web}}
  values: {port: %d}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db, namespace: flux-system}
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: db}
  values: {port: %d}
`

func TestFetchLetsPlatformCheckRemoteChartsOffline(t *testing.T) {
	crdgate := filepath.Join(programs(t), "crdgate")
	chartserver.NoLogins(t)
	repository := chartserver.NewRepository(t)
	repository.Add("web", "1.2.0", chartserver.Chart(t, "web", "1.2.0", serviceTemplate))
	registry := chartserver.NewRegistry(t)
	registry.Add("db", "2.0.1", chartserver.Chart(t, "db", "2.0.1", serviceTemplate))

	root := t.TempDir()
	charts := filepath.Join(t.TempDir(), "charts")
	setPorts := func(web, db int) {
		text := fmt.Sprintf(remoteReleases, repository.URL(), registry.URL(), web, db)
		testkit.Files{"cluster/releases.yaml": text}.WriteTo(t, root)
	}
	expect := func(status int, subcommand string) string {
		t.Helper()
		command := exec.Command(crdgate, subcommand, "cluster", "--root", ".", "--charts", charts)
		command.Dir = root
		output, err := command.CombinedOutput()
		require.Equal(t, status, command.ProcessState.ExitCode(), "%v\n%s", err, output)
		return string(output)
	}

	setPorts(70001, 70002)
	unchecked := expect(1, "platform")
	assert.Contains(t, unchecked, "[unchecked-unit]")
	assert.Contains(t, unchecked, "0 of 2 releases")
	assert.Contains(t, unchecked, "crdgate fetch cluster")
	assert.NoDirExists(t, charts, "only fetch downloads")

	expect(0, "fetch")
	repository.Stop()
	registry.Stop()

	checked := expect(1, "platform")
	assert.Contains(t, checked, "70001")
	assert.Contains(t, checked, "70002")
	assert.NotContains(t, checked, "crdgate fetch")

	setPorts(80, 5432)
	assert.NotContains(t, expect(0, "platform"), "crdgate fetch")
}

// remoteSources takes the URLs of a git repository and of a registry.
const remoteSources = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: team, namespace: flux-system}
spec: {interval: 1h, url: "%s", ref: {semver: 1.x}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: bundle, namespace: flux-system}
spec: {interval: 1h, url: "%s/bundle", ref: {tag: stable}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: team, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./apps, sourceRef: {kind: GitRepository, name: team}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: bundle, namespace: flux-system}
spec: {interval: 1h, prune: true, sourceRef: {kind: OCIRepository, name: bundle}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: bases, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./bases, sourceRef: {kind: GitRepository, name: flux-system}}
`

func serviceAt(port int) string {
	const format = "apiVersion: v1\nkind: Service\nmetadata: {name: s%d, namespace: default}\nspec: {ports: [{port: %[1]d}]}\n"
	return fmt.Sprintf(format, port)
}

func TestFetchBringsSourcesBasesAndSchemasOverTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only there does SSL_CERT_FILE name the authorities")
	}
	crdgate := filepath.Join(programs(t), "crdgate")
	git := chartserver.NewTLSGit(t, "gitToken")
	git.Commit(testkit.Files{
		"apps/a.yaml": serviceAt(70001), "base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": serviceAt(70002),
	}, "v1.0.0")
	registry, web := chartserver.NewTLSRegistry(t), chartserver.NewTLSRegistry(t)
	registry.RequireToken("me", "registryPassword")
	registry.AddArtifact("bundle", "stable", "any", chartserver.Archive(t, map[string]string{"a.yaml": serviceAt(70003)}))
	web.AddFile("/schemas/port.json", `{"maximum": 70005}`)
	schema := web.AddFile("/schemas/values.json", `{"properties": {"port": {"$ref": "port.json"}}}`)
	file := web.AddFile("/a.yaml", serviceAt(70004))
	login := base64.StdEncoding.EncodeToString([]byte("me:registryPassword"))
	home := testkit.Files{
		"registries.json": fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, registry.Host(), login),
		".netrc":          "machine 127.0.0.1 login me password gitToken",
	}.Write(t)
	root := testkit.Files{
		".crdgate.yaml":            "{platforms: [{entry: cluster}], charts: [{path: chart}]}",
		"cluster/a.yaml":           fmt.Sprintf(remoteSources, git.URL(), registry.URL()),
		"bases/kustomization.yaml": fmt.Sprintf("resources: ['%s//base?ref=v1.0.0', '%s']", git.URL(), file),
		"chart/Chart.yaml":         "{apiVersion: v2, name: app, version: 1.0.0}",
		"chart/values.yaml":        "port: 70006",
		"chart/values.schema.json": fmt.Sprintf(`{"$ref": %q}`, schema),
	}.Write(t)
	expect := func(status int, arguments ...string) string {
		t.Helper()
		command := exec.Command(crdgate, arguments...)
		command.Dir = root
		command.Env = []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + home, "HELM_REGISTRY_CONFIG=" + filepath.Join(home, "registries.json"),
			"SSL_CERT_FILE=" + web.Authority(), "GIT_SSL_CAINFO=" + web.Authority(),
		}
		output, err := command.CombinedOutput()
		require.Equal(t, status, command.ProcessState.ExitCode(), "%v\n%s", err, output)
		return string(output)
	}

	assert.Contains(t, expect(1, "check"), "1 of 4 Kustomizations")
	assert.Contains(t, expect(0, "fetch"), "fetched 6 items")
	git.Stop()
	registry.Stop()
	web.Stop()
	checked := expect(1, "check", "--verbose")
	for _, want := range []string{"4 of 4 Kustomizations", "70001", "70002", "70003", "70004", "want 70,005"} {
		assert.Contains(t, checked, want)
	}
	assert.NotContains(t, checked, "unchecked")
}
