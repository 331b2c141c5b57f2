package flux_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/testkit"
)

// fieldsOf returns the path of each leaf of a Go type, as JSON has it.
func fieldsOf(goType reflect.Type, at string) (paths []string) {
	for goType.Kind() == reflect.Pointer || goType.Kind() == reflect.Slice {
		goType = goType.Elem()
	}
	if goType.Kind() != reflect.Struct || !strings.Contains(goType.PkgPath(), "fluxcd") {
		return []string{at}
	}
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		paths = append(paths, fieldsOf(field.Type, strings.Trim(at+"."+name, "."))...)
	}
	return paths
}

// A field that a new release of Flux brings fails this, until someone has read what it does.
func TestEveryFieldIsModelledOrKnownNotToMatter(t *testing.T) {
	var table map[string]map[string]string
	assert.NoError(t, yaml.UnmarshalStrict([]byte(testkit.Read(t, testkit.Path("testdata", "flux-fields.yaml"))), &table))
	for kind, spec := range map[string]reflect.Type{
		"HelmRelease":      reflect.TypeFor[helmv2.HelmReleaseSpec](),
		"Kustomization":    reflect.TypeFor[kustomizev1.KustomizationSpec](),
		"Bucket":           reflect.TypeFor[sourcev1.BucketSpec](),
		"ExternalArtifact": reflect.TypeFor[sourcev1.ExternalArtifactSpec](),
		"GitRepository":    reflect.TypeFor[sourcev1.GitRepositorySpec](),
		"HelmChart":        reflect.TypeFor[sourcev1.HelmChartSpec](),
		"HelmRepository":   reflect.TypeFor[sourcev1.HelmRepositorySpec](),
		"OCIRepository":    reflect.TypeFor[sourcev1.OCIRepositorySpec](),
	} {
		listed := strings.Fields(strings.Join(slices.Collect(maps.Values(table[kind])), " "))
		assert.ElementsMatch(t, fieldsOf(spec, ""), listed, kind)
	}
}
