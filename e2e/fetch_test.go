package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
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
	unchecked := expect(0, "platform")
	assert.Contains(t, unchecked, "unchecked")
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
