package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
)

// wantedItem is something remote that a run has looked for in a store.
type wantedItem struct {
	store remote.Store
	item  remote.Item
}

// Fetch downloads all that is remote of a plan, and calls fetched for each item. What it brings may name more, so it runs
// the plan again until nothing new is wanted. It goes on past an item that fails.
func Fetch(ctx context.Context, plan Plan, fetched func(remote.Item)) error {
	var mutex sync.Mutex
	pending, tried := map[wantedItem]bool{}, map[wantedItem]bool{}
	plan.wanted = func(store remote.Store, item remote.Item) {
		mutex.Lock()
		defer mutex.Unlock()
		if wanted := (wantedItem{store, item}); !tried[wanted] {
			pending[wanted] = true
		}
	}
	plan.streams = &source.Streams{}
	var errs []error
	fetcher := &remote.Fetcher{}
	for {
		result, err := Run(ctx, plan)
		if err != nil {
			return err
		}
		isChanged := false
		byName := func(a, b wantedItem) int { return strings.Compare(a.item.String(), b.item.String()) }
		for _, wanted := range slices.SortedFunc(maps.Keys(pending), byName) {
			tried[wanted] = true
			if fetcher.Store = wanted.store; wanted.store.Dir == "" {
				_, err := remote.DefaultDir()
				return err
			}
			switch isDownloaded, err := fetcher.Fetch(ctx, wanted.item); {
			case err != nil:
				errs = append(errs, fmt.Errorf("cannot fetch %s: %w", wanted.item, err))
			case isDownloaded:
				isChanged = true
				fetched(wanted.item)
			}
		}
		clear(pending)
		if !isChanged {
			for _, failure := range result.Failures {
				errs = append(errs, errors.New(failure))
			}
			return errors.Join(errs...)
		}
	}
}
