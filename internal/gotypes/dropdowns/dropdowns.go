// Package dropdowns follows +cozystack:options markers from a kind to the fields that they name.
package dropdowns

import (
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/cozystack/crdgate/markers/options"
)

// Tracer reads the markers of some packages. It gathers what is wrong with them, and goes on where it can.
type Tracer struct {
	// Context has a collector that knows the markers of crd, and ours.
	Context *genall.GenerationContext
	// Sources, if any, are the only ones that markers may name.
	Sources []string
	// Format is "" if the user has chosen none.
	Format options.Format
	// ReadsUnexported makes unexported fields count, as they do for controller-gen unless it is told otherwise.
	ReadsUnexported bool

	Problems, Warnings Diagnostics

	markers []*marker
	parser  *crd.Parser
}
