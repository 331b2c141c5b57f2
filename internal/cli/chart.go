package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/chart"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/input"
)

// chartRequest is a set of charts and the release to try them as.
type chartRequest struct {
	paths, valuesFiles, installed   []string
	set, setString, setJSON         []string
	release, namespace, upgradeFrom string
	allowAlpha                      bool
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
	flags.StringSliceVarP(&request.valuesFiles, "values", "f", nil, "values file; repeatable")
	flags.StringArrayVar(&request.set, "set", nil, "set values, as key=value")
	flags.StringArrayVar(&request.setString, "set-string", nil, "set string values, as key=value")
	flags.StringArrayVar(&request.setJSON, "set-json", nil, "set values, as key=JSON")
	flags.StringVarP(&request.namespace, "namespace", "n", "", `the release's namespace (default "default")`)
	flags.StringVar(&request.release, "release", "", `the release's name (default "release-name")`)
	flags.StringArrayVar(&request.installed, "installed", nil, "CRDs and objects that the cluster has; anything else then counts as missing")
	flags.StringVar(&request.upgradeFrom, "upgrade-from", "", "the installed version of the chart, or a folder of old charts")
	flags.BoolVar(&request.allowAlpha, "allow-alpha", false, allowAlphaUsage)
	a.checkingCommand(command, func(c *checking, paths []string) (finding.Result, error) {
		c.nothing, request.paths = "no chart", paths
		return c.checkCharts(request)
	}).addServerFlags(command)
	return command
}

func (c *checking) checkCharts(request chartRequest) (finding.Result, error) {
	// Helm logs each symbolic link and each unusual value to the process's standard error.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	options, result, err := c.chartOptions(request)
	if err != nil {
		return result, err
	}
	charts, errs := chart.Find(c.finder, request.paths)
	for _, err := range errs {
		result.Fail(err)
	}
	predecessors, err := findPredecessors(charts, request.upgradeFrom, &result)
	if err != nil {
		return result, err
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
	options = chart.Options{Options: c.options, KubeVersion: c.kubeVersion, Release: request.release, Namespace: request.namespace, AllowAlpha: request.allowAlpha, Pool: input.NewPool()}
	everything := input.Finder{Stdin: c.stdin}
	var files []input.Source
	for _, path := range request.valuesFiles {
		found, errs := everything.Find([]string{path})
		if len(errs) > 0 {
			return options, result, errors.Join(errs...)
		}
		files = append(files, found...)
	}
	if options.Values, err = chart.Values(files, request.setJSON, request.set, request.setString); err != nil || request.installed == nil {
		return options, result, err
	}
	sources, errs := everything.Find(request.installed)
	options.Installed, result = chart.Installed(sources, c.options)
	return options, result, errors.Join(errs...)
}

func findPredecessors(charts []chart.Location, upgradeFrom string, result *finding.Result) (map[chart.Location]string, error) {
	if upgradeFrom == "" {
		return nil, nil
	}
	old, errs := chart.Find(input.Finder{}, []string{upgradeFrom})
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
