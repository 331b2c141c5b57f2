package platform

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// These stop a platform whose units bring new ones without end.
const (
	maxUnits = 20_000
	// maxUnitsOfOneObject bounds how often one written object becomes a unit, under names that variables or templates give it.
	maxUnitsOfOneObject = 1_000
)

// growth counts the units of a schedule.
type growth struct {
	total    int
	byObject map[declaration]int
	// excess is the first unit that was past a limit, after which nothing more is deployed.
	excess *excess
}

// declaration is where an object is written.
type declaration struct {
	file, item string
	line       int
}

type excess struct {
	object *manifest.Object
	// isRepeated tells which of the limits it is past.
	isRepeated bool
}

// admits counts a unit, and reports whether it is within the limits. Only one that an object brings can be past them.
func (g *growth) admits(object *cluster.Object) bool {
	g.total++
	if object == nil || g.excess != nil {
		return g.excess == nil
	}
	if g.byObject == nil {
		g.byObject = map[declaration]int{}
	}
	written := object.Written
	at := declaration{file: written.FileName(), item: written.Root.String(), line: written.Document.Line()}
	g.byObject[at]++
	if isRepeated := g.byObject[at] > maxUnitsOfOneObject; isRepeated || g.total > maxUnits {
		g.excess = &excess{object: written, isRepeated: isRepeated}
	}
	return g.excess == nil
}

func (e *excess) finding() finding.Finding {
	message := fmt.Sprintf("the platform was stopped: it has more than the limit of %d units", maxUnits)
	if e.isRepeated {
		message = fmt.Sprintf("the platform was stopped: this %s makes more than the limit of %d units",
			e.object.Kind(), maxUnitsOfOneObject)
	}
	const hint = "look for a unit that brings more of itself under new names"
	return e.object.Finding(rules.RenderLimit, manifest.Keys("kind"), message, hint).Because("units")
}
