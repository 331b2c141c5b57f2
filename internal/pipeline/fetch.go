package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/remote"
)

// Fetch downloads the remote charts that a platform names, and calls fetched for each. A chart may render further
// releases, so it deploys the platform again until nothing new is missing. It goes on past a chart that fails.
func Fetch(ctx context.Context, plan Plan, step Platform, fetched func(remote.Chart)) (err error) {
	store := remote.Store{Dir: step.Charts}
	if store.Dir == "" {
		if store.Dir, err = remote.DefaultDir(); err != nil {
			return err
		}
	}
	var missing []remote.Chart
	step.Missing = func(charts []remote.Chart) { missing = charts }
	plan.Steps = []Step{step}
	tried := map[remote.Chart]bool{}
	var errs []error
	for {
		result, err := Run(ctx, plan)
		if err != nil {
			return err
		}
		missing = slices.DeleteFunc(missing, func(chart remote.Chart) bool { return tried[chart] })
		if len(missing) == 0 {
			for _, failure := range result.Failures {
				errs = append(errs, errors.New(failure))
			}
			return errors.Join(errs...)
		}
		for _, chart := range missing {
			if tried[chart] {
				continue
			}
			tried[chart] = true
			if _, err := store.Fetch(ctx, chart); err != nil {
				errs = append(errs, fmt.Errorf("cannot fetch %s: %w", chart, err))
			} else {
				fetched(chart)
			}
		}
	}
}
