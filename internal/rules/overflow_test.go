package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestOnlyANumberThatIsStoredAsAnotherOverflows(t *testing.T) {
	job := testkit.Object(t, `
apiVersion: batch/v1
kind: Job
metadata: {name: a}
spec:
  backoffLimit: 4294967297
  activeDeadlineSeconds: 4294967297
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
`)
	kind := builtin.Kind(job.GVK().GroupKind(), kube.Newest)
	findings := rules.Resource(job, kind, apiserver.Request{Namespace: "default"}, rules.Options{Version: kube.Newest}).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, `4294967297 does not fit "backoffLimit", so the API server stores 1`, findings[0].Message)
}
