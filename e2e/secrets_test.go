package e2e

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/testkit"
)

const (
	password   = "Tr0ub4dor_horse"
	secretHead = "apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: default}\n"
	loginRead  = `{{ $login := (lookup "v1" "Secret" "default" "login").data.password }}` + "\n"
	mapHead    = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n"
)

var encodedPassword = base64.StdEncoding.EncodeToString([]byte(password))

// assertStaysSecret runs a command that must fail, in every format.
func assertStaysSecret(t *testing.T, folder string, arguments ...string) (lastOutput string) {
	t.Helper()
	for _, format := range report.FormatNames() {
		command := exec.Command(filepath.Join(programs(t), "crdgate"), append(arguments, "--strict", "-o", format)...)
		command.Dir = folder
		output, err := command.CombinedOutput()
		lastOutput = string(output)
		require.Error(t, err, lastOutput)
		for _, form := range []string{password, encodedPassword} {
			assert.NotContains(t, strings.ToLower(lastOutput), strings.ToLower(form[:8]), format)
		}
	}
	return lastOutput
}

func TestDataOfASecretStaysOutOfReports(t *testing.T) {
	for name, text := range map[string]string{
		"not base64":     secretHead + "data: {password: " + password + "}",
		"no map":         secretHead + "stringData: " + password,
		"a list":         secretHead + "stringData:\n  password: [" + password + "]",
		"twice":          secretHead + "stringData:\n  password: a\n  password: " + password,
		"bad key":        secretHead + "stringData: {'pass word': " + password + "}",
		"misspelt":       secretHead + "stringdata: {password: " + password + "}",
		"an alias":       secretHead + "stringData:\n  password: *" + password,
		"a tag":          secretHead + "stringData:\n  password: !!int " + password,
		"an open quote":  secretHead + "stringData:\n  password: \"" + password,
		"a colon":        secretHead + "stringData:\n  password: " + password + ": a",
		"dashes":         secretHead + "stringData:\n  key: |\n-----BEGIN " + password,
		"cut off":        `{"apiVersion": "v1", "data": {"password": "` + encodedPassword,
		"not JSON":       secretHead + "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: " + password + "}",
		"beside a fault": `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"A"},"stringData":{"password":"` + password + `"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertStaysSecret(t, testkit.Files{"secret.yaml": text + "\n"}.Write(t), "validate", "--resources", "secret.yaml")
		})
	}
}

func TestWhatALookupBroughtStaysOutOfReports(t *testing.T) {
	for name, template := range map[string]string{
		"refused":    loginRead + "{{ fail (b64dec $login) }}",
		"as a name":  loginRead + mapHead + "  name: {{ b64dec $login | upper }}",
		"as a key":   loginRead + mapHead + "  name: a\n{{ $login }}: a",
		"cut short":  loginRead + mapHead + "  name: a\nimmutable: {{ b64dec $login | trunc 10 }}",
		"unparsable": loginRead + mapHead + "  name: *{{ b64dec $login }}",
		"literal":    secretHead + "stringData:\n  password: " + password + "{{ fail `no` }}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testkit.Chart(template)
			files["cluster.yaml"] = secretHead + "stringData: {password: " + password + "}"
			assertStaysSecret(t, files.Write(t), "chart", ".", "--installed", "cluster.yaml")
		})
	}
}

func TestWhatValuesFromBroughtStaysOutOfReports(t *testing.T) {
	files := testkit.Files{
		"cluster/secret.yaml": secretHead + "stringData: {values.yaml: 'password: " + password + "'}",
		"cluster/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: default}
spec:
  interval: 1h
  chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  valuesFrom: [{kind: Secret, name: login}]
`,
	}
	for name, text := range testkit.Chart(mapHead + "  name: {{ .Values.password }}") {
		files["app/"+name] = text
	}
	folder := files.Write(t)
	testkit.Commit(t, folder)
	assert.Contains(t, assertStaysSecret(t, folder, "platform", "cluster"), `Invalid value: "[secret]"`)
}

func TestMalformedSetIsNotQuoted(t *testing.T) {
	folder := testkit.Chart("").Write(t)
	assert.Contains(t, assertStaysSecret(t, folder, "chart", ".", "--set", "login=a,"+password), "--set login=... is malformed")
	assertStaysSecret(t, folder, "chart", ".", "--set-string", password)
	assertStaysSecret(t, folder, "chart", ".", "--set-json", "login="+password)
}

func TestLinkOutOfAChartIsReportedAndNotQuoted(t *testing.T) {
	private := filepath.Join(testkit.Files{"private": "*" + password + "\n"}.Write(t), "private")
	for _, name := range []string{"templates/b.yaml", "values.yaml", "key"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := testkit.Chart(`{{ with .Files.Get "key" }}{{ fail . }}{{ end }}`).Write(t)
			require.NoError(t, os.Symlink(private, filepath.Join(folder, name)))
			output := assertStaysSecret(t, folder, "chart", ".")
			assert.Contains(t, output, "symbolic link")
			assert.NotContains(t, output, private)
		})
	}
}
