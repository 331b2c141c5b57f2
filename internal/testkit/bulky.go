package testkit

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// BulkyChart is a chart with random bytes, as base64, in one file.
type BulkyChart struct {
	File      string
	Kibibytes int
	// Fits says whether its release fits Helm's Secret.
	Fits bool
}

// BulkyCharts stand on both sides of the limit.
var BulkyCharts = []BulkyChart{
	{"files/bulk.yaml", 600, true}, {"files/bulk.yaml", 700, false},
	{"templates/bulk.yaml", 300, true}, {"templates/bulk.yaml", 450, false},
	{"charts/sub/crds/bulk.yaml", 700, true},
}

// Write creates the chart, and returns its folder.
func (b BulkyChart) Write(t *testing.T) string {
	t.Helper()
	random := NewRandom(0)
	bulk := make([]byte, b.Kibibytes<<10)
	for i := range bulk {
		bulk[i] = byte(random.Uint32())
	}
	configMap := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: bulk}\ndata:\n  bulk: "
	folder := t.TempDir()
	for name, text := range map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: bulky, version: 0.1.0}",
		"charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 0.1.0}",
		b.File:                  configMap + base64.StdEncoding.EncodeToString(bulk) + "\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return folder
}
