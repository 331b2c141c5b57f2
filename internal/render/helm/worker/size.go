package worker

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
)

// Size is what a release takes in its Secret.
type Size struct {
	// Bytes is exact for a release that does not fit, and an upper bound otherwise.
	Bytes int
	// Error says why Helm cannot store it.
	Error string
}

// measure repeats encodeRelease in pkg/storage/driver/util.go of Helm 4.3, which is not exported.
func measure(chart *helmchart.Chart, request Request, texts map[string]string) Size {
	var manifest, notes strings.Builder
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			// Helm keeps only those of the chart itself.
			if name == path.Join(chart.Name(), "templates", "NOTES.txt") {
				notes.WriteString(texts[name])
			}
			continue
		}
		for _, piece := range Pieces(texts[name]) {
			fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", name, piece)
		}
	}
	record, err := json.Marshal(helmrelease.Release{
		Name:      request.Release.Name,
		Namespace: request.Release.Namespace,
		Chart:     chart,
		Config:    request.Values,
		Manifest:  manifest.String(),
		Info:      &helmrelease.Info{Notes: notes.String()},
	})
	if err != nil {
		return Size{Error: err.Error()}
	}
	size := base64.StdEncoding.EncodedLen(len(record))
	// Helm's own level is needed only if the quickest does not fit. On its own, it would add two fifths to a platform's time.
	for _, level := range []int{gzip.BestSpeed, gzip.BestCompression} {
		if size > corev1.MaxSecretSize {
			size = encodedSize(record, level)
		}
	}
	return Size{Bytes: size}
}

func encodedSize(record []byte, level int) int {
	var compressed bytes.Buffer
	// The level is valid, and a buffer takes any bytes.
	writer, _ := gzip.NewWriterLevel(&compressed, level)
	_, _ = writer.Write(record)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(compressed.Len())
}
