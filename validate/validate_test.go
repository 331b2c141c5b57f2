package validate_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/validate"
)

func typedSample(t *testing.T, name string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Path("testdata", "crds", name))), crd))
	crd.APIVersion, crd.Kind = "", ""
	return crd
}

func TestTypedCRD(t *testing.T) {
	crd := typedSample(t, "name-mismatch.yaml")
	before := crd.DeepCopy()
	findings, err := validate.CRD(crd, validate.Options{})
	require.NoError(t, err)
	require.Len(t, findings, 1)
	assert.Equal(t, ".metadata.name", findings[0].Path)
	assert.Zero(t, findings[0].Line)
	assert.Equal(t, before, crd)
}

func TestUnsupportedVersion(t *testing.T) {
	for _, version := range []string{"1.28", "1.99", "2.30", "latest"} {
		_, err := validate.Files(nil, validate.Options{KubeVersion: version})
		assert.ErrorContains(t, err, "from 1.29 to")
	}
}

func TestConcurrentCallsKeepTheirOwnVersions(t *testing.T) {
	crd := typedSample(t, "ver-cel-ip.yaml")
	var calls sync.WaitGroup
	for range 20 {
		for version, want := range map[string]int{"1.29": 1, "v1.30.3": 1, "1.31": 0, "": 0} {
			calls.Go(func() {
				findings, err := validate.CRD(crd, validate.Options{KubeVersion: version})
				assert.NoError(t, err)
				assert.Len(t, findings, want, version)
			})
		}
	}
	calls.Wait()
}

func TestResultTellsWhatWasLeftOut(t *testing.T) {
	result, err := validate.Files([]validate.File{
		{Name: "crd.yaml", Data: []byte(testkit.Read(t, testkit.Path("testdata", "resources", "crd.yaml")))},
		{Name: "other.yaml", Data: []byte("{apiVersion: resources.example.com/v1, kind: Other, metadata: {name: a}}")},
		{Name: "broken.yaml", Data: []byte("apiVersion: elsewhere.example/v1\nkind: {{ .Kind }}")},
	}, validate.Options{Resources: true})
	require.NoError(t, err)
	assert.Equal(t, 1, result.Unchecked)
	require.Len(t, result.Notes, 1)
	assert.Contains(t, result.Notes[0], "Other.resources.example.com")
	require.Len(t, result.Skipped, 1)
	assert.Equal(t, "broken.yaml", result.Skipped[0].File)
}
