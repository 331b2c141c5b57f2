package gotypes_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

// assertLines checks that a finding at each path leads to a Go line with the given text.
func assertLines(t *testing.T, pattern, crd string, wanted map[string]string) {
	t.Helper()
	var result finding.Result
	for path := range wanted {
		result.Add(resultAt(t, crd, path))
	}
	gotypes.Locate(&result, []string{pattern})
	require.Empty(t, result.Failures)
	require.Empty(t, result.Notes)
	for _, f := range result.Findings {
		require.NotEmpty(t, f.GoFile, f.Path)
		assert.False(t, filepath.IsAbs(f.GoFile), f.GoFile)
		lines := strings.Split(testkit.Read(t, f.GoFile), "\n")
		assert.Contains(t, lines[f.GoLine-1], wanted[f.Path], f.Path)
	}
}

func TestTheExampleLeadsToItsTypesAndTheirDependencies(t *testing.T) {
	crd := testkit.Read(t, testkit.Path("testdata", "example", "crds", "snapshots.example.com_schedules.yaml"))
	assertLines(t, testkit.Path("testdata", "example", "api", "..."), crd, map[string]string{
		".spec.names.plural":                                "type Schedule struct",
		spec + ".properties.cron.maxLength":                 "MaxLength=64",
		spec + ".properties.cron.type":                      `json:"cron"`,
		spec + ".properties.vaultName":                      `json:"vaultName"`,
		spec + ".properties.zones.items.type":               `json:"zones,omitempty"`,
		spec + ".properties.applicationRef.properties.kind": `json:"kind" protobuf`,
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
	Part = struct {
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

func TestAMissingDependencyIsNoted(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	result := resultAt(t, widgetCRD, spec+".properties.other.properties.name")
	gotypes.Locate(&result, []string{filepath.Join(widgetModule(t, `import "example.com/widgets/other"`), "types")})
	assert.Empty(t, result.Failures)
	assert.NotZero(t, result.Findings[0].GoLine)
	require.Len(t, result.Notes, 1)
	assert.Contains(t, result.Notes[0].Message, "example.com/widgets/other")
}

func TestAKindOfAnotherGroupIsLeftAlone(t *testing.T) {
	result := resultAt(t, strings.ReplaceAll(widgetCRD, "example.com", "example.org"), spec)
	gotypes.Locate(&result, []string{filepath.Join(widgetModule(t, ""), "types")})
	assert.Empty(t, result.Failures)
	assert.Empty(t, result.Findings[0].GoFile)
}

func TestPackagesAreLoadedOnlyForAFinding(t *testing.T) {
	var clean finding.Result
	gotypes.Locate(&clean, []string{"./nowhere"})
	assert.Empty(t, clean.Failures)

	result := resultAt(t, widgetCRD, spec)
	gotypes.Locate(&result, []string{"./nowhere"})
	require.Len(t, result.Failures, 1)
	assert.Contains(t, result.Failures[0], "cannot load the Go types ./nowhere")
}
