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
	// Each call provokes another of the messages by which such errors are told.
	for _, call := range []string{"'%s'.format([self])", "'%z'.format([1])", "'%d'.format([1, 2])", "'%d %d'.format([1])"} {
		rule := map[string]any{"rule": "true", "messageExpression": call}
		schema := map[string]any{"type": "object", "x-kubernetes-validations": []any{rule}}
		// 1.29 has no format() for new rules at all.
		for version, refused := range map[kube.Version]bool{29: true, 30: false, 31: true} {
			crd, err := decode.CRD(testkit.CRD(schema))
			require.NoError(t, err)
			apiserver.DefaultCRD(crd)
			errs, _ := apiserver.CreateCRD(crd, version)
			assert.Equal(t, refused, len(errs) > 0, "%s on %s: %v", call, version, errs)
		}
	}
}
