package platform_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/testkit"
)

// progress is how far each unit has come in one order, by its index.
type progress [maxDrawnUnits]struct{ succeeded, stalled bool }

const maxDrawnUnits = 6

// allOrders deploys some units in every order that their dependencies allow, with none of the package's reasoning.
type allOrders struct {
	units   fakes
	visited map[progress]bool
	// mayFail is set if a unit fails in some order, and mayStick if some order never brings all of them up.
	mayFail, mayStick bool
}

func (o *allOrders) isGiven(p progress, name string) bool {
	for i, unit := range o.units {
		if p[i].succeeded && slices.Contains(unit.gives, name) {
			return true
		}
	}
	return false
}

func (o *allOrders) isReady(p progress, name string) bool {
	i := slices.IndexFunc(o.units, func(unit fake) bool { return unit.name == name })
	if i < 0 {
		return true // It is a plain object.
	}
	isUnready := func(child string) bool { return !o.isReady(p, child) }
	return p[i].succeeded && (!o.units[i].waits || !slices.ContainsFunc(o.units[i].gives, isUnready))
}

func (o *allOrders) mayStart(p progress, unit fake) bool {
	hasParent := slices.ContainsFunc(o.units, func(other fake) bool { return slices.Contains(other.gives, unit.name) })
	isUnready := func(name string) bool { return !o.isReady(p, name) }
	return (!hasParent || o.isGiven(p, unit.name)) && !slices.ContainsFunc(unit.dependsOn, isUnready)
}

func (o *allOrders) explore(p progress) {
	if o.visited[p] {
		return
	}
	o.visited[p] = true
	isUp, goesOn := true, false
	for i, unit := range o.units {
		isUp = isUp && p[i].succeeded
		if p[i].succeeded || p[i].stalled || !o.mayStart(p, unit) {
			continue
		}
		lacks := slices.ContainsFunc(unit.needs, func(name string) bool { return !o.isGiven(p, name) })
		o.mayFail = o.mayFail || lacks
		next := p
		next[i].succeeded = !lacks
		next[i].stalled = lacks && unit.effect == deploy.FailsPermanently
		if next != p {
			goesOn = true
			o.explore(next)
		}
	}
	o.mayStick = o.mayStick || !isUp && !goesOn
}

// drawUnits gives each unit one object of its own, which the others may need.
func drawUnits(r *testkit.Random) fakes {
	units := make(fakes, 2+r.IntN(maxDrawnUnits-1))
	for i := range units {
		name := string(rune('a' + i))
		units[i] = fake{name: name, gives: names{"thing-" + name}, waits: r.OneIn(2)}
		units[i].effect = testkit.Pick(r, deploy.FailsAndRetries, deploy.FailsPermanently)
		if i > 0 && r.OneIn(4) {
			parent := &units[r.IntN(i)]
			parent.gives = append(parent.gives, name)
		}
	}
	for i := range units {
		for j, other := range units {
			// Most ties lead backwards, so that most platforms can come up.
			if i == j || j > i && !r.OneIn(6) {
				continue
			}
			if r.OneIn(2) {
				units[i].dependsOn = append(units[i].dependsOn, other.name)
			}
			if r.OneIn(3) {
				units[i].needs = append(units[i].needs, "thing-"+other.name)
			}
		}
	}
	r.Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
	return units
}

func TestOneOrderIsEnough(t *testing.T) {
	verdictCounts := map[string]int{}
	testkit.Seeds(t, 5000, func(t *testing.T, r *testkit.Random) {
		orders := &allOrders{units: drawUnits(r), visited: map[progress]bool{}}
		orders.explore(progress{})
		want := "clean"
		if orders.mayStick {
			want = "error"
		} else if orders.mayFail {
			want = "warning"
		}
		verdictCounts[want]++

		result := install(t, orders.units.platform()).Result
		got := "clean"
		if finding.HasError(result.Findings) {
			got = "error"
		} else if len(result.Findings) > 0 {
			got = "warning"
		}
		assert.Equal(t, want, got, "%+v\n%v", orders.units, verdicts(result))
	})
	for _, verdict := range []string{"clean", "warning", "error"} {
		assert.Greater(t, verdictCounts[verdict], 100, "too few platforms are %s", verdict)
	}
}
