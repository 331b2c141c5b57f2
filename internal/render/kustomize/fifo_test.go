//go:build unix

package kustomize

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

func TestPipeIsNoFile(t *testing.T) {
	request := requestFor(t, testkit.Files{"app/a.yaml": configMap}, "")
	for _, name := range []string{"kustomization.yaml", ".sourceignore"} {
		require.NoError(t, syscall.Mkfifo(filepath.Join(request.Source.PlaceOf(".").Path, "app", name), 0o600))
	}
	assert.Len(t, Build(t.Context(), request).Objects, 1)
}
