package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

// CheckSize reports a release that Helm cannot store in its Secret.
func (c *Chart) CheckSize(r *Rendering) []finding.Finding {
	size, err := c.storedSize(r)
	switch {
	case err != nil:
		found := c.Finding(rules.ChartRender, "Helm cannot store the release: "+err.Error(), "correct the value that the message names")
		return []finding.Finding{found.Because("store")}
	case size > corev1.MaxSecretSize:
		return []finding.Finding{c.Finding(rules.ReleaseTooLarge,
			fmt.Sprintf("the release takes about %d KiB in its Secret, and the limit is %d KiB", size>>10, corev1.MaxSecretSize>>10),
			"list in .helmignore what the templates do not read, move large CRDs to a subchart's crds/, or split the chart")}
	}
	return nil
}

// storedSize is exact for a release that does not fit, and an upper bound otherwise.
func (c *Chart) storedSize(r *Rendering) (int, error) {
	var rendered strings.Builder
	for _, document := range r.Documents {
		if len(document.Objects) > 0 {
			fmt.Fprintf(&rendered, "---\n# Source: %s\n%s\n", document.template, document.text)
		}
	}
	record, err := json.Marshal(helmrelease.Release{
		Name:      r.request.Release,
		Namespace: r.request.Namespace,
		Chart:     c.root.chart,
		Config:    c.values,
		Manifest:  rendered.String(),
		Info:      &helmrelease.Info{Notes: r.notes},
	})
	if err != nil {
		return 0, err
	}
	// Helm uses the best compression, which is slow, and needed here only if no quicker one fits.
	const moderateCompression = 4
	size, err := quickSize(record)
	for _, level := range []int{moderateCompression, gzip.BestCompression} {
		if err == nil && size > corev1.MaxSecretSize {
			size, err = encodedSize(record, level)
		}
	}
	return size, err
}

// quickSize compresses lightly, and stops once the rest would fit as it is.
func quickSize(record []byte) (int, error) {
	const pieceBytes = 512 << 10
	size := 0
	for len(record) > 0 && size+base64.StdEncoding.EncodedLen(len(record)) > corev1.MaxSecretSize {
		piece := record[:min(len(record), pieceBytes)]
		compressed, err := encodedSize(piece, gzip.BestSpeed)
		if err != nil {
			return 0, err
		}
		size += compressed
		record = record[len(piece):]
	}
	return size + base64.StdEncoding.EncodedLen(len(record)), nil
}

// encodedSize repeats the encoding of Helm's storage driver, which is not exported.
func encodedSize(record []byte, level int) (int, error) {
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, level)
	if err != nil {
		return 0, err
	}
	_, err = writer.Write(record)
	err = errors.Join(err, writer.Close())
	return base64.StdEncoding.EncodedLen(compressed.Len()), err
}
