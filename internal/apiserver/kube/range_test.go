package kube_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

func TestARangeHoldsBothEndsAsWritten(t *testing.T) {
	for text, want := range map[string][]kube.Target{
		"":              {{Version: kube.Newest}},
		"1.31":          {{Version: 31, Written: "1.31"}},
		"v1.31.4..1.33": {{Version: 31, Written: "v1.31.4"}, {Version: 32}, {Version: 33, Written: "1.33"}},
	} {
		got, err := kube.ParseRange(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestBadRangesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"1.31..":           "needs two ends",
		"..1.31":           "needs two ends",
		"1.30..1.31..1.32": "needs two ends",
		"1.33..1.31":       "write 1.31..1.33",
		"1.31..1.99":       `unsupported Kubernetes version "1.99"`,
	} {
		_, err := kube.ParseRange(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestARangeIsNotOneVersion(t *testing.T) {
	_, err := kube.ParseVersion("1.31..1.33")
	assert.ErrorContains(t, err, "give one release")
}

func TestDescribeJoinsRuns(t *testing.T) {
	assert.Equal(t, "1.29, 1.32..1.34", kube.Describe([]kube.Version{29, 32, 33, 34}))
}
