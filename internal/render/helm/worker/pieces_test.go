package worker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"pgregory.net/rapid"
)

func TestPiecesAreHelms(t *testing.T) {
	fragment := rapid.SampledFrom([]string{"---", "-", "\n", "\n---", "\r\n", " ", "\t", "a: b", "#"})
	rapid.Check(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOf(fragment).Draw(t, "fragments"), "")
		got := map[string]string{}
		for i, piece := range Pieces(output) {
			got[fmt.Sprintf("manifest-%d", i)] = piece
		}
		assert.Equal(t, releaseutil.SplitManifests(output), got)
	})
}
