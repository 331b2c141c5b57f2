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
	labelsHead = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  labels:\n"
	loginRead  = `{{ $login := (lookup "v1" "Secret" "default" "login").data.password }}` + "\n"
	mapHead    = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n"
)

var encodedPassword = base64.StdEncoding.EncodeToString([]byte(password))

// assertStaysSecret runs a command in every format. It must report a finding of a rule, so that the secret has had its
// chance to show. It returns the report as text.
func assertStaysSecret(t *testing.T, folder, rule string, arguments ...string) (text string) {
	t.Helper()
	for _, format := range report.FormatNames() {
		if format == "mermaid" && arguments[0] != "platform" {
			continue
		}
		output := runQuietly(t, folder, 1, append(arguments, "--strict", "-o", format)...)
		if format == "text" {
			text = output
		}
	}
	assert.Contains(t, text, "["+rule+"]")
	if arguments[0] == "platform" {
		assertObjectsStaySecret(t, folder, arguments[1], arguments[2:])
	}
	return text
}

// assertObjectsStaySecret runs the commands that print a platform's objects: render, and plan from an empty commit.
func assertObjectsStaySecret(t *testing.T, folder, entry string, flags []string) {
	t.Helper()
	output, _ := runWithoutLeak(t, folder, append([]string{"render", entry}, flags...)...)
	assert.NotContains(t, output, "unknown flag")
	testkit.Git(t, folder, "init", "-q")
	testkit.Git(t, folder, "commit", "-q", "--allow-empty", "-m", "empty")
	testkit.Files{"plan.conf": "platforms: [{entry: " + entry + "}]"}.WriteTo(t, folder)
	for _, format := range []string{"text", "json"} {
		output, _ = runWithoutLeak(t, folder, "plan", "--base", "HEAD", "--config", "plan.conf", "--verbose", "-o", format)
		assert.Regexp(t, `^plan: |"changes"`, output)
	}
}

// runQuietly runs a command that must end with a status, and print no part of the password.
func runQuietly(t *testing.T, folder string, status int, arguments ...string) string {
	t.Helper()
	output, got := runWithoutLeak(t, folder, arguments...)
	require.Equal(t, status, got, output)
	return output
}

func runWithoutLeak(t *testing.T, folder string, arguments ...string) (text string, status int) {
	t.Helper()
	command := exec.Command(filepath.Join(programs(t), "crdgate"), arguments...)
	command.Dir = folder
	output, _ := command.CombinedOutput() // The status says how it ended.
	for _, form := range []string{password, encodedPassword} {
		assert.NotContains(t, strings.ToLower(string(output)), strings.ToLower(form[:8]), arguments)
	}
	return string(output), command.ProcessState.ExitCode()
}

// leak is an input that holds a secret, with the rule that it breaks.
type leak struct{ rule, text string }

func TestDataOfASecretStaysOutOfReports(t *testing.T) {
	for name, test := range map[string]leak{
		"not base64":         {"wrong-type", secretHead + "data: {password: " + password + "}"},
		"no map":             {"wrong-type", secretHead + "stringData: " + password},
		"a list":             {"wrong-type", secretHead + "stringData:\n  password: [" + password + "]"},
		"twice":              {"duplicate-key", secretHead + "stringData:\n  password: a\n  password: " + password},
		"bad key":            {"invalid-resource", secretHead + "stringData: {'pass word': " + password + "}"},
		"misspelt":           {"undeclared-key", secretHead + "stringdata: {password: " + password + "}"},
		"an alias":           {"syntax", secretHead + "stringData:\n  password: *" + password},
		"no space":           {"invalid-resource", secretHead + "stringData: {password:" + password + "}"},
		"a comma":            {"invalid-resource", secretHead + "stringData: {password: a," + password + "!}"},
		"in braces":          {"wrong-type", secretHead + "stringData:\n  password: {" + password + "}"},
		"under labels":       {"wrong-type", labelsHead + "    data: {a: " + password + "}"},
		"kind in lower case": {"syntax", "apiVersion: v1\nkind: secret\ndata:\n  password: @" + password},
		"a tag":              {"syntax", secretHead + "stringData:\n  password: !!int " + password},
		"an open quote":      {"syntax", secretHead + "stringData:\n  password: \"" + password},
		"a colon":            {"syntax", secretHead + "stringData:\n  password: " + password + ": a"},
		"dashes":             {"syntax", secretHead + "stringData:\n  key: |\n-----BEGIN " + password},
		"cut off":            {"syntax", `{"apiVersion": "v1", "data": {"password": "` + encodedPassword},
		"not JSON": {"invalid-resource",
			secretHead + "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: " + password + "}"},
		"beside a fault": {"invalid-resource",
			`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"A"},"stringData":{"password":"` + password + `"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := testkit.Files{"secret.yaml": test.text + "\n"}.Write(t)
			assertStaysSecret(t, folder, test.rule, "validate", "--resources", "secret.yaml")
		})
	}
}

func TestSecretWithAMisspeltKindIsMasked(t *testing.T) {
	const applied = "  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{\"a\": \"" + password + "\"}'}\n"
	for _, kind := range []string{"secret", "Secrets", "Secert"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			text := "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: login\n  namespace: default\n" + applied +
				"data: {password: " + encodedPassword + "}\n"
			files := testkit.Files{"cluster/a.yaml": fluxKustomization("apps", "apps", ""), "apps/login.yaml": text}
			assertStaysSecret(t, files.Write(t), "unknown-api", "platform", "cluster")
		})
	}
}

func TestWhatALookupBroughtStaysOutOfReports(t *testing.T) {
	for name, test := range map[string]leak{
		"refused":    {"chart-render", loginRead + "{{ fail (b64dec $login) }}"},
		"as a name":  {"invalid-resource", loginRead + mapHead + "  name: {{ b64dec $login | upper }}"},
		"as a key":   {"undeclared-key", loginRead + mapHead + "  name: a\n{{ $login }}: a"},
		"cut short":  {"wrong-type", loginRead + mapHead + "  name: a\nimmutable: {{ b64dec $login | trunc 10 }}"},
		"unparsable": {"syntax", loginRead + mapHead + "  name: *{{ b64dec $login }}"},
		"literal":    {"chart-render", secretHead + "stringData:\n  password: " + password + "{{ fail `no` }}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testkit.Chart(test.text)
			files["cluster.yaml"] = secretHead + "stringData: {password: " + password + "}"
			assertStaysSecret(t, files.Write(t), test.rule, "chart", ".", "--installed", "cluster.yaml")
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
	assert.Contains(t, assertStaysSecret(t, folder, "invalid-resource", "platform", "cluster"), `Invalid value: "[secret]"`)
}

func TestMalformedSetIsNotQuoted(t *testing.T) {
	folder := testkit.Chart("").Write(t)
	assert.Contains(t, runQuietly(t, folder, 2, "chart", ".", "--set", "login=a,"+password), "--set login=... is malformed")
	assert.Contains(t, runQuietly(t, folder, 2, "chart", ".", "--set-string", password), "--set-string number 1 is malformed")
	assert.Contains(t, runQuietly(t, folder, 2, "chart", ".", "--set-json", "login="+password), "--set-json login=... is malformed")
}

func TestLinkOutOfAChartIsReportedAndNotQuoted(t *testing.T) {
	private := filepath.Join(testkit.Files{"private": "*" + password + "\n"}.Write(t), "private")
	for name, rule := range map[string]string{"templates/b.yaml": "syntax", "values.yaml": "chart-render", "key": "chart-render"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := testkit.Chart(`{{ with .Files.Get "key" }}{{ fail . }}{{ end }}`).Write(t)
			require.NoError(t, os.Symlink(private, filepath.Join(folder, name)))
			output := assertStaysSecret(t, folder, rule, "chart", ".")
			assert.Contains(t, output, "symbolic link")
			assert.NotContains(t, output, private)
		})
	}
}

func TestOptionsCommandsReadNoLinkOutOfTheRepository(t *testing.T) {
	crd := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: " + password +
		"\n  annotations: {options.cozystack.io/fields: 'spec.a:b'}\n"
	private := filepath.Join(testkit.Files{"crd.yaml": crd}.Write(t), "crd.yaml")
	folder := testkit.Files{".git/HEAD": "ref: refs/heads/main\n"}.Write(t)
	require.NoError(t, os.Symlink(private, filepath.Join(folder, "crd.yaml")))
	for _, command := range []string{"list", "graft", "migrate"} {
		assert.Contains(t, runQuietly(t, folder, 2, "options", command, "."), "symbolic link")
	}
}
