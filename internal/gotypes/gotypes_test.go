package gotypes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

const (
	root = ".spec.versions[0].schema.openAPIV3Schema"
	spec = root + ".properties.spec"
)

func resultAt(t *testing.T, crd, path string) finding.Result {
	t.Helper()
	object := testkit.Object(t, crd)
	found := object.Finding(finding.Rule{}, manifest.ParseFieldPath(path, object.Value), "", "")
	return finding.Result{Findings: []finding.Finding{found}}
}

func load(t *testing.T, pattern string) *gotypes.Program {
	t.Helper()
	program, err := gotypes.Load(t.Context(), []string{pattern}, "")
	require.NoError(t, err)
	return program
}

// assertLines checks that a finding at each path leads to a Go line with the given text.
func assertLines(t *testing.T, pattern, crd string, wanted map[string]string) {
	t.Helper()
	var result finding.Result
	for path := range wanted {
		result.Add(resultAt(t, crd, path))
	}
	load(t, pattern).Locate(result.Findings)
	for _, f := range result.Findings {
		require.NotEmpty(t, f.GoFile, f.Path)
		assert.False(t, filepath.IsAbs(f.GoFile), f.GoFile)
		lines := strings.Split(testkit.Read(t, f.GoFile), "\n")
		assert.Contains(t, lines[f.GoLine-1], wanted[f.Path], f.Path)
	}
}

func TestTheExampleLeadsToItsOwnTypesAndNeverToADependency(t *testing.T) {
	crd := testkit.Read(t, testkit.Path("testdata", "example", "crds", "snapshots.example.com_schedules.yaml"))
	assertLines(t, testkit.Path("testdata", "example", "api", "..."), crd, map[string]string{
		".spec.names.plural":                                "type Schedule struct",
		spec + ".properties.cron.maxLength":                 "MaxLength=64",
		spec + ".properties.cron.type":                      `json:"cron"`,
		spec + ".properties.vaultName":                      `json:"vaultName"`,
		spec + ".properties.zones.items.type":               `json:"zones,omitempty"`,
		spec + ".properties.applicationRef.properties.kind": `json:"applicationRef"`,
		spec + ".properties.removed":                        "Spec ScheduleSpec",
	})
}

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions:
    - name: v1
      additionalPrinterColumns: [{jsonPath: .spec.size}, {jsonPath: .spec}]
      schema:
        openAPIV3Schema:
          properties:
            spec:
              required: [size]
              x-kubernetes-validations: [{rule: self.size > 1}, {rule: self.size > 10}, {rule: generated}]
`

func widgetModule(t *testing.T, imports string) string {
	t.Helper()
	return testkit.Files{
		"go.mod": "module example.com/widgets\n\ngo 1.22\n",
		"types/types.go": strings.ReplaceAll(`// +groupName=example.com
// +versionName=v1
package types
`+imports+`
// +kubebuilder:printcolumn:name=Size,JSONPath=.spec.size,type=integer
// +kubebuilder:printcolumn:name=All,JSONPath='.spec',type=string

// Widget has its markers apart.
type Widget struct {
	Spec *Spec 'json:"spec"'
}

// +kubebuilder:validation:XValidation:rule="self.size > 10"
// +kubebuilder:validation:XValidation:message="small",rule="self.size > 1"
// +kubebuilder:validation:ExactlyOneOf=tags;parts
type Spec struct {
	*Spec 'json:",inline"'
	// +required
	// +kubebuilder:default=3
	Size int 'json:"size"'
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:MaxLength=5
	Tags []Tag 'json:"tags"'
	Parts map[string]*Part 'json:"parts"'
	Other other.Thing 'json:"other"'
}

type (
	// +kubebuilder:validation:MaxLength=9
	// +kubebuilder:validation:Enum=a;b
	Tag string
	Part struct {
		Name Tag 'json:"name"'
	}
)
`, "'", "`"),
	}.Write(t)
}

func TestTheMarkerIsTheOneThatWritesTheKeyword(t *testing.T) {
	assertLines(t, filepath.Join(widgetModule(t, ""), "..."), widgetCRD, map[string]string{
		".spec.versions[0].additionalPrinterColumns[0].jsonPath": "name=Size",
		".spec.versions[0].additionalPrinterColumns[1].jsonPath": "name=All",

		spec + ".x-kubernetes-validations[0].rule": `message="small"`,
		spec + ".x-kubernetes-validations[1].rule": "> 10",
		spec + ".x-kubernetes-validations[2].rule": "ExactlyOneOf",
		spec + ".required[0]":                      "+required",
		spec + ".properties.size.default":          "default=3",
		spec + ".properties.tags.maxItems":         "MaxItems=4",
		spec + ".properties.tags.items.maxLength":  "items:MaxLength=5",
		spec + ".properties.tags.items.enum[1]":    "Enum=a;b",
		spec + ".properties.absent":                "Spec *Spec",

		spec + ".properties.parts.additionalProperties.properties.name.maxLength": "MaxLength=9",
	})
}

func TestAMissingDependencyIsAFailure(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	program := load(t, filepath.Join(widgetModule(t, `import "example.com/widgets/other"`), "types"))
	_, err := program.As(gotypes.Newest).Kind(schema.GroupKind{Group: "example.com", Kind: "Widget"}).CRD()
	assert.ErrorContains(t, err, "example.com/widgets/other")
}

func TestAKindOfAnotherGroupIsLeftAlone(t *testing.T) {
	result := resultAt(t, strings.ReplaceAll(widgetCRD, "example.com", "example.org"), spec)
	load(t, filepath.Join(widgetModule(t, ""), "types")).Locate(result.Findings)
	assert.Empty(t, result.Findings[0].GoFile)
}

func TestEachPatternMustMatchAPackage(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	module := widgetModule(t, "")
	require.NoError(t, os.Mkdir(filepath.Join(module, "empty"), 0o755))
	t.Chdir(module)
	const none = "example.com/widgets/none"
	for _, pattern := range []string{"./nowhere", "./empty", "./empty/...", none, none + "/..."} {
		_, err := gotypes.Load(t.Context(), []string{"./types", pattern}, "")
		assert.ErrorContains(t, err, "cannot load the Go types "+pattern)
	}
	for _, pattern := range []string{"types", "./...", "example.com/widgets/types", "example.com/widgets/..."} {
		assert.Len(t, load(t, pattern).Roots, 1, pattern)
	}
}

func TestTypesThatNestPastTheLimitAreRefused(t *testing.T) {
	text := "// +groupName=example.com\npackage v1\ntype T40 string\n"
	for i := range 40 {
		text += fmt.Sprintf("type T%d struct {\nA *T%d `json:\"a\"`\nB *T%[2]d `json:\"b\"`\n}\n", i, i+1)
	}
	program := load(t, testkit.Files{"go.mod": "module example.com/deep\n", "types.go": text}.Write(t))
	_, err := program.As(gotypes.Newest).Kind(schema.GroupKind{Group: "example.com", Kind: "T0"}).CRD()
	assert.ErrorContains(t, err, "limit")
}

func TestNewestIsTheLinkedRelease(t *testing.T) {
	assert.Contains(t, testkit.Read(t, testkit.Path("go.mod")), fmt.Sprintf("sigs.k8s.io/controller-tools %s.", gotypes.Newest))
}
