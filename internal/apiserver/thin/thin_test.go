package thin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/apiserver/thin"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/testkit"
)

func fieldsOf(crd *apiextensionsv1.CustomResourceDefinition) map[string]crdschema.Schema {
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
}

// That no verdict changes is tested in package apiserver, which has the server's validation.
func TestAFieldIsLeftOutOnceItHasAVerdict(t *testing.T) {
	crd, err := decode.CRD(testkit.CRD(map[string]any{"type": "object", "properties": map[string]any{
		"first":  map[string]any{"type": "string", "description": "One."},
		"second": map[string]any{"type": "string", "description": "Another."},
	}}))
	require.NoError(t, err)
	var memory thin.Memory

	memory.Thin(crd)
	thinned, remember := memory.Thin(crd)
	assert.Len(t, fieldsOf(thinned)["spec"].Properties, 1, "the server has not yet taken either")

	remember()
	thinned, _ = memory.Thin(crd)
	assert.NotContains(t, fieldsOf(thinned), "spec")
}
