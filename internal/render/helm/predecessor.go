package helm

import (
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/source"
)

// Predecessor picks the old version of a chart: the one whose path ends in the most of the same folders.
func Predecessor(chart source.ChartLocation, old []source.ChartLocation) (best source.ChartLocation, found bool) {
	bestShared := 0
	for _, candidate := range old {
		shared := source.SharedTail(source.RealPath(chart.Path), source.RealPath(candidate.Path), worker.NameOf)
		if shared > bestShared {
			best, bestShared = candidate, shared
		}
	}
	return best, bestShared > 0
}
