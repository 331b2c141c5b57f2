package pipeline

import (
	"context"
	"errors"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// run is one plan being run on one tree.
type run struct {
	*tree
	base *baseline
	work workFilter
	clusters
	// releaseLabels has those of all the tree's releases.
	releaseLabels func() map[string]bool
}

// runTree runs the scenarios of each step, and merges their results.
func runTree(ctx context.Context, t *tree, base *baseline, work workFilter) (total finding.Result, err error) {
	r := &run{tree: t, base: base, work: work}
	r.releaseLabels = sync.OnceValue(func() map[string]bool {
		labels := map[string]bool{}
		// The steps report what cannot be read, and what is excluded.
		releases, _ := newTree(t.plan, t.revision).releases()
		for _, each := range releases {
			labels[each.settings.label(each.chart)] = true
		}
		return labels
	})
	steps := t.plan.Steps
	if total, err = r.stock(ctx); err != nil {
		return total, err
	}
	var scenarios []scenario
	var owners []int
	var errs []error
	results := make([]finding.Result, len(steps))
	for i, step := range steps {
		own, result, err := step.scenarios(ctx, r)
		if err != nil {
			errs = append(errs, err)
			result.Fail(err)
		}
		results[i] = result
		for _, each := range own {
			scenarios = append(scenarios, each)
			owners = append(owners, i)
		}
	}
	// A step that could not start has paired none of its charts, which would then look removed.
	if len(errs) == 0 {
		r.tellRemovedPlatforms()
		for _, each := range r.removals(ctx, &total) {
			scenarios = append(scenarios, each)
			owners = append(owners, 0)
		}
	}
	if len(errs) == len(steps) {
		return total, errors.Join(errs...)
	}
	for i, result := range r.runAll(ctx, scenarios) {
		results[owners[i]].Add(result)
	}
	for i, step := range steps {
		step.merge(&total, results[i])
	}
	total.Skipped = append(total.Skipped, t.excluded...)
	rules.ConcludeDropdowns(&total, t.plan.Options)
	return total, nil
}

func (r *run) runAll(ctx context.Context, scenarios []scenario) []finding.Result {
	var mutex sync.Mutex
	done := 0
	return parallel.Map(scenarios, func(s scenario) (result finding.Result) {
		if err := parallel.Guard(s.String(), func() { result = s.run(ctx) }); err != nil {
			result.Fail(err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		done++
		if r.plan.Progress != nil && len(scenarios) > 1 {
			r.plan.Progress(done, len(scenarios))
		}
		return result
	})
}

// env returns what a scenario starts with.
func (r *run) env(start *cluster.Cluster) deploy.Env {
	return deploy.Env{Cluster: start, Profile: r.plan.profile(), Fetched: r.resolver("").Read}
}

// resolver takes the folder of what has been fetched, or "" for that in the user's cache.
func (t *tree) resolver(store string) resolver.Resolver {
	if store == "" {
		store, _ = remote.DefaultDir() // Without a home folder there is no cache, and nothing has been fetched.
	}
	return resolver.Resolver{Store: remote.Store{Dir: store}, Wanted: t.plan.wanted}
}
