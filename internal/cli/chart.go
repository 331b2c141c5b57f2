package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/chart"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// chartRequest is the release to try some charts as.
type chartRequest struct {
	config.Chart
	setString, setJSON []string
	// baseCopy is the entry's path as a git revision has it.
	baseCopy string
}

// over fills in what the flags leave open from a chart's entry in the configuration.
func (r chartRequest) over(entry config.Chart) chartRequest {
	r.Namespace, r.Release, r.UpgradeFrom = cmp.Or(r.Namespace, entry.Namespace), cmp.Or(r.Release, entry.Release), cmp.Or(r.UpgradeFrom, entry.UpgradeFrom)
	if r.Installed == nil {
		r.Installed = entry.Installed
	}
	if r.Values == nil {
		r.Values, r.Set = entry.Values, slices.Concat(entry.Set, r.Set)
	}
	return r
}

func (a *app) chartCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "chart CHART...",
		Short: "Check that a Helm chart installs on a fresh cluster, and upgrades without deleting a CRD",
		Long: `Check that a Helm chart installs on a fresh cluster, and upgrades without deleting a CRD.

A CHART is a chart's folder, a .tgz file, or a folder to search for charts. No cluster or network is used.`,
		Example: `  crdgate chart packages
  crdgate chart charts/app -f prod.yaml --set crds.enabled=true -n apps
  crdgate chart charts/app --upgrade-from app-1.2.0.tgz --installed cluster-crds/`,
		Args: needPaths,
	}
	var request chartRequest
	flags := command.Flags()
	flags.StringSliceVarP(&request.Values, "values", "f", nil, "values file; repeatable")
	flags.StringArrayVar(&request.Set, "set", nil, "set values, as key=value")
	flags.StringArrayVar(&request.setString, "set-string", nil, "set string values, as key=value")
	flags.StringArrayVar(&request.setJSON, "set-json", nil, "set values, as key=JSON")
	flags.StringVarP(&request.Namespace, "namespace", "n", "", `the release's namespace (default "default")`)
	flags.StringVar(&request.Release, "release", "", `the release's name (default "release-name")`)
	flags.StringArrayVar(&request.Installed, "installed", nil, "CRDs and objects that the cluster has; anything else then counts as missing")
	flags.StringVar(&request.UpgradeFrom, "upgrade-from", "", "the installed version of the chart, or a folder of old charts")
	a.checkingCommand(command, func(c *checking, paths []string) (finding.Result, error) {
		c.nothing = "no chart"
		return c.checkNamedCharts(request, paths)
	}).addServerFlags(command).addAlphaFlag(command)
	return command
}

// checkNamedCharts gives a chart that the configuration names the settings of its first entry there.
func (c *checking) checkNamedCharts(request chartRequest, paths []string) (result finding.Result, err error) {
	var others []string
	for _, path := range paths {
		entry := slices.IndexFunc(c.config.Charts, func(entry config.Chart) bool { return source.RealPath(entry.Path) == source.RealPath(path) })
		if entry < 0 {
			others = append(others, path)
			continue
		}
		checked, err := c.checkCharts(request.over(c.config.Charts[entry]), []string{path})
		if err != nil {
			return result, err
		}
		result.Add(checked)
	}
	if len(others) == 0 {
		return result, nil
	}
	checked, err := c.checkCharts(request, others)
	result.Add(checked)
	return result, err
}

func (c *checking) checkCharts(request chartRequest, paths []string) (finding.Result, error) {
	// Helm logs each symbolic link and each unusual value to the process's standard error.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	options, result, err := c.chartOptions(request)
	if err != nil {
		return result, err
	}
	charts, errs := chart.Find(c.finder, paths)
	for _, err := range errs {
		result.Fail(err)
	}
	predecessors, err := findPredecessors(charts, request.UpgradeFrom, &result)
	if err != nil {
		return result, err
	}
	if options.Unreleased = request.baseCopy != ""; options.Unreleased {
		predecessors = findInCopy(charts, request.Path, request.baseCopy)
	}
	var mutex sync.Mutex
	done, showProgress := 0, isTerminal(c.stderr) && len(charts) > 1
	options.Pool.Each(len(charts), func(i int) {
		own := options
		own.UpgradeFrom = predecessors[charts[i]]
		checked := chart.Check(charts[i], own)
		mutex.Lock()
		defer mutex.Unlock()
		result.Add(checked)
		if done++; showProgress {
			fmt.Fprintf(c.stderr, "\rchecked %d of %d charts", done, len(charts))
		}
	})
	if showProgress {
		fmt.Fprintf(c.stderr, "\r\x1b[K")
	}
	return result, nil
}

func (c *checking) chartOptions(request chartRequest) (options chart.Options, result finding.Result, err error) {
	options = chart.Options{Options: c.options, KubeVersion: c.kubeVersion, Release: request.Release, Namespace: request.Namespace, AllowAlpha: c.allowAlpha, Pool: source.NewPool()}
	everything := source.Finder{Stdin: c.stdin}
	var files []source.File
	for _, path := range request.Values {
		found, errs := everything.Find([]string{path})
		if len(errs) > 0 {
			return options, result, errors.Join(errs...)
		}
		files = append(files, found...)
	}
	if options.Values, err = chart.Values(files, request.setJSON, request.Set, request.setString); err != nil || request.Installed == nil {
		return options, result, err
	}
	sources, errs := everything.Find(request.Installed)
	options.Installed, result = chart.Installed(sources, c.options)
	return options, result, errors.Join(errs...)
}

// findInCopy pairs each chart beneath a folder with the one at the same place in an old copy of it.
func findInCopy(charts []chart.Location, folder, oldCopy string) map[chart.Location]string {
	predecessors := map[chart.Location]string{}
	old, _ := chart.Find(source.Finder{}, []string{oldCopy}) // A folder that the revision lacks holds only new charts.
	for _, each := range charts {
		relative, err := filepath.Rel(folder, each.Path)
		path := filepath.Join(oldCopy, relative)
		if err == nil && slices.ContainsFunc(old, func(l chart.Location) bool { return l.Path == path }) {
			predecessors[each] = path
		}
	}
	return predecessors
}

func findPredecessors(charts []chart.Location, upgradeFrom string, result *finding.Result) (map[chart.Location]string, error) {
	if upgradeFrom == "" {
		return nil, nil
	}
	old, errs := chart.Find(source.Finder{}, []string{upgradeFrom})
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	if len(charts) == 1 && len(old) == 1 {
		return map[chart.Location]string{charts[0]: old[0].Path}, nil
	}
	predecessors := map[chart.Location]string{}
	for _, each := range charts {
		if predecessor, found := chart.Predecessor(each, old); found {
			predecessors[each] = predecessor.Path
		} else {
			result.Notes = append(result.Notes, finding.Note{Kind: finding.Unchecked, File: each.Path, Message: "its upgrade, because " + upgradeFrom + " has no chart of that name"})
		}
	}
	if len(predecessors) == 0 {
		return nil, fmt.Errorf("--upgrade-from %s holds no old version of these charts", upgradeFrom)
	}
	return predecessors, nil
}
