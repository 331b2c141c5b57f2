package apiserver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestFormatCallsAreCheckedFrom131(t *testing.T) {
	schema := testkit.Object(t, `{type: object, x-kubernetes-validations: [{rule: "true", messageExpression: "'%s'.format([self])"}]}`)
	// 1.29 has no format() for new rules at all.
	for version, refused := range map[kube.Version]bool{29: true, 30: false, 31: true} {
		crd, err := decode.CRD(testkit.CRD(schema.Value))
		require.NoError(t, err)
		apiserver.DefaultCRD(crd)
		errs, _ := apiserver.CreateCRD(crd, version)
		assert.Equal(t, refused, len(errs) > 0, "%s: %v", version, errs)
	}
}
