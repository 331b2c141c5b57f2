package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

const (
	fluxSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: flux-system}\n"
	loginData  = "stringData: {password: " + password + ", pin: '8316', user: admin, tiny: Qz}\n"
	service    = "apiVersion: v1\nkind: Service\nmetadata: {name: web, namespace: default}\nspec:\n  ports: [{port: 80}]\n"
	fromLogin  = "  postBuild: {substituteFrom: [{kind: Secret, name: login}]}\n"
)

func fluxKustomization(name, path, more string) string {
	return "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
		"metadata:\n  name: " + name + "\n  namespace: flux-system\n" +
		"spec:\n  interval: 1h\n  prune: true\n  sourceRef: {kind: GitRepository, name: flux-system}\n  path: " + path + "\n" + more
}

func helmRelease(more string) string {
	return "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: app, namespace: flux-system}\n" +
		"spec:\n  interval: 1h\n  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}\n" + more
}

func withChart(files testkit.Files, template string) testkit.Files {
	for name, text := range testkit.Chart(template) {
		files["chart/"+name] = text
	}
	return files
}

func committed(t *testing.T, files testkit.Files) string {
	t.Helper()
	folder := files.Write(t)
	testkit.Commit(t, folder)
	return folder
}

func TestWhatATemplateMakesOfASecretIsSecret(t *testing.T) {
	const values = "  valuesFrom:\n  - {kind: Secret, name: login, valuesKey: password, targetPath: password}\n" +
		"  - {kind: Secret, name: login, valuesKey: tiny, targetPath: tiny}\n"
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(password)))
	for pipeline, shown := range map[string]string{
		`printf "root:%s" .Values.password | b64enc`:    base64.StdEncoding.EncodeToString([]byte("root:" + password))[8:],
		`.Values.password | sha256sum`:                  digest[:12],
		`.Values.password | splitList "" | join "-"`:    "0-u-b",
		`printf "-p%s" (.Values.password | substr 1 6)`: "r0ub4",
		`.Values.tiny`: "Qz",
	} {
		for rule, template := range map[string]string{
			"invalid-resource": service + "  type: {{ " + pipeline + " | quote }}",
			"wrong-type":       service + "  publishNotReadyAddresses: {{ " + pipeline + " | quote }}",
			"undeclared-key":   service + "  {{ " + pipeline + " | quote }}: a",
			"chart-render":     "{{ fail (printf `it is %s` (" + pipeline + ")) }}",
		} {
			t.Run(rule+" "+pipeline, func(t *testing.T) {
				t.Parallel()
				files := withChart(testkit.Files{"cluster/a.yaml": fluxSecret + loginData + helmRelease(values)}, template)
				folder := committed(t, files)
				assert.NotContains(t, assertStaysSecret(t, folder, rule, "platform", "cluster"), shown)
				assert.NotContains(t, runQuietly(t, folder, 1, "platform", "cluster", "-o", "json"), shown)
			})
		}
	}
}

func TestWhatAVariableBringsFromASecretIsSecret(t *testing.T) {
	const broken = service + "  type: Nope\n"
	for name, test := range map[string]struct {
		rule  string
		files testkit.Files
	}{
		"a value":  {"invalid-resource", testkit.Files{"app/a.yaml": service + "  type: ${tiny}"}},
		"a number": {"wrong-type", testkit.Files{"app/a.yaml": service + "  type: ${pin}"}},
		"a part":   {"invalid-resource", testkit.Files{"app/a.yaml": service + "  type: x${password:0:9}"}},
		"a name":   {"invalid-resource", testkit.Files{"app/a.yaml": strings.Replace(service, "web", "'${tiny}'", 1)}},
		"a unit's name": {"invalid-resource",
			testkit.Files{"app/a.yaml": fluxKustomization("u-${pin}", "inner", ""), "inner/a.yaml": broken}},
		"a path": {"kustomize-build", testkit.Files{"app/a.yaml": fluxKustomization("u", "${password}", "")}},
		"another variable": {"invalid-resource", testkit.Files{
			"app/a.yaml":   fluxKustomization("u", "inner", "  postBuild: {substitute: {kind: 'x${tiny}'}}\n"),
			"inner/a.yaml": service + "  type: ${kind}",
		}},
		"a patch": {"invalid-resource", testkit.Files{
			"app/a.yaml": fluxKustomization("u", "inner",
				"  patches: [{target: {kind: Service}, patch: '- {op: add, path: /spec/type, value: ${tiny}}'}]\n"),
			"inner/a.yaml": service,
		}},
		"values": {"invalid-resource", withChart(testkit.Files{"app/a.yaml": helmRelease("  values: {kind: '${tiny}'}\n")},
			service+"  type: {{ .Values.kind | lower }}")},
		"values that are post-rendered": {"invalid-resource", withChart(testkit.Files{
			"app/a.yaml": helmRelease("  values: {kind: '${tiny}'}\n  commonMetadata: {labels: {a: b}}\n"),
		}, service+"  type: {{ .Values.kind }}")},
		"a ConfigMap of values": {"invalid-resource", withChart(testkit.Files{
			"app/a.yaml": mapHead + "  name: values\n  namespace: flux-system\ndata: {values.yaml: 'kind: ${tiny}'}\n" +
				helmRelease("  valuesFrom: [{kind: ConfigMap, name: values}]\n"),
		}, service+"  type: {{ .Values.kind }}")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.files["cluster/a.yaml"] = fluxSecret + loginData + fluxKustomization("app", "app", fromLogin)
			folder := committed(t, test.files)
			output := assertStaysSecret(t, folder, test.rule, "platform", "cluster")
			for _, format := range []string{"json", "mermaid"} {
				output += runQuietly(t, folder, 1, "platform", "cluster", "-o", format)
			}
			assert.NotRegexp(t, `(?i)qz|\b8316\b`, output)
		})
	}
}

func TestPublicTextStaysWhole(t *testing.T) {
	const values = "  valuesFrom: [{kind: Secret, name: login, valuesKey: user, targetPath: user}]\n"
	folder := committed(t, withChart(testkit.Files{
		"cluster/a.yaml": fluxSecret + loginData + fluxKustomization("app", "app", fromLogin) + helmRelease(values),
		"app/a.yaml":     service + "  externalName: ${user}\n  type: admin",
	}, strings.Replace(service, "web", "other", 1)+"  selector: {user: {{ .Values.user }} }\n  type: admin"))
	output := runQuietly(t, folder, 1, "platform", "cluster", "--verbose")
	assert.Equal(t, 2, strings.Count(output, `Unsupported value: "admin"`), output)
	assert.Equal(t, 2, strings.Count(output, "type: admin"), output)
}

func TestPatchOfASecretShowsItsTargetAndItsPath(t *testing.T) {
	const patches = "  patches:\n  - target: {kind: Secret, name: login}\n" +
		"    patch: |\n      - {op: add, path: /stringData/password, value: " + password + "}\n"
	files := testkit.Files{"cluster/a.yaml": fluxKustomization("apps", "apps", patches), "apps/login.yaml": secretHead}
	folder := committed(t, files)
	assert.Contains(t, assertStaysSecret(t, folder, "kustomize-build", "platform", "cluster"), `"/stringData/password"`)
	assert.Contains(t, runQuietly(t, folder, 2, "render", "cluster"), "target:\n      kind: Secret\n      name: login\n")
}

func TestWhatKustomizeGivesToASecretIsSecret(t *testing.T) {
	const generator = "secretGenerator:\n  - name: login\n    namespace: default\n"
	const resources = "resources: [a.yaml]\n"
	const replacement = "replacements:\n- targets: [{select: {kind: Service}, fieldPaths: [spec.type], options: {create: true}}]\n" +
		"  source: {kind: Secret, fieldPath: stringData.password"
	for name, test := range map[string]struct{ rule, kustomization, env string }{
		"a tab":               {"kustomize-build", generator + "    literals:\n\t- password=" + password, ""},
		"no list":             {"kustomize-build", generator + "    literals: password=" + password, ""},
		"files for literals":  {"kustomize-build", generator + "    files: [password=" + password + "]", ""},
		"a colon":             {"invalid-resource", generator + "    envs: [a.env]", "password: " + password},
		"lines of a key":      {"invalid-resource", generator + "    envs: [a.env]", "KEY=\"BEGIN\n" + password + "+/\nEND\""},
		"Latin-1":             {"kustomize-build", generator + "    envs: [a.env]", "password=" + password + "\xe9"},
		"a replacement":       {"invalid-resource", resources + replacement + "}", ""},
		"a part":              {"invalid-resource", resources + replacement + ", options: {delimiter: _, index: 0}}", ""},
		"a part that is none": {"kustomize-build", resources + replacement + ", options: {delimiter: _, index: 4}}", ""},
		"a JSON patch": {"kustomize-build",
			resources + "patches:\n- target: {name: login}\n  patch: |\n    - {op: add, path: /data/a, value: " + password + "}", ""},
		"a merge patch": {"kustomize-build",
			resources + "patches:\n- patch: '{apiVersion: v1, kind: Secret, metadata: {name: b}, data: {a: " + password + "}}'", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := committed(t, testkit.Files{
				"cluster/a.yaml":         fluxKustomization("app", "app", ""),
				"app/kustomization.yaml": test.kustomization + "\n",
				"app/a.env":              test.env + "\n",
				"app/a.yaml":             secretHead + "stringData: {password: " + password + "}\n---\n" + service,
			})
			assert.NotContains(t, assertStaysSecret(t, folder, test.rule, "platform", "cluster"), "84 114 48")
		})
	}
}

func TestFilesOutsideTheRepositoryAreNotQuoted(t *testing.T) {
	outside := withChart(testkit.Files{
		"service.yaml": service + "  type: " + password,
		"values.yaml":  "kind: " + password,
		"schema.json":  `{"required": ["` + password + `"]}`,
		"config.yaml":  password + ": a",
	}, service+"  type: "+password).Write(t)
	reference := `{"$ref": "file://` + filepath.ToSlash(outside) + `/schema.json"}`
	for name, test := range map[string]struct{ rule, config, link, target, schema string }{
		"a manifest": {"invalid-resource", "paths: [links]\nresources: true", "links/a.yaml", "service.yaml", "{}"},
		"values":     {"invalid-resource", "charts: [{path: chart, values: [links/a.yaml]}]", "links/a.yaml", "values.yaml", "{}"},
		"a chart":    {"invalid-resource", "charts: [{path: links}]", "links/chart", "chart", "{}"},
		"a schema":   {"chart-render", "charts: [{path: chart}]", "links/unused", "chart", reference},
		"settings":   {"", "", "links/settings.yaml", "config.yaml", "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testkit.Files{".crdgate.yaml": test.config, "links/.keep": "", "chart/values.schema.json": test.schema}
			folder := committed(t, withChart(files, service+`  type: {{ .Values.kind | default "ClusterIP" | upper }}`))
			require.NoError(t, os.Symlink(filepath.Join(outside, test.target), filepath.Join(folder, test.link)))
			if test.rule == "" {
				assert.Contains(t, runQuietly(t, folder, 2, "check", "--config", test.link), "symbolic link")
			} else {
				assertStaysSecret(t, folder, test.rule, "check")
			}
		})
	}
}

func TestValuesSchemaQuotesNoString(t *testing.T) {
	for _, schema := range []string{`{"pattern": "^[a-z]+$"}`, `{"format": "ipv4"}`} {
		files := testkit.Chart("")
		files["values.schema.json"] = `{"$schema": "http://json-schema.org/draft-07/schema#",` +
			`"properties": {"password": ` + schema + `}}`
		output := assertStaysSecret(t, files.Write(t), "chart-render", "chart", ".", "--set", "password="+password)
		assert.Contains(t, output, "/password")
	}
}
