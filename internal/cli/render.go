package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/report/listing"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

func (a *app) renderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "render ENTRY|CHART",
		Short: "Print the objects that a platform or a chart applies, as YAML",
		Long: `Print the objects that a platform or a chart applies to a fresh cluster, as YAML. Secrets are masked.

A chart is rendered alone, unless it is under platforms in .crdgate.yaml, or --root or --unit is given.
The exit status is 2 if a unit that was asked for could not be rendered. Findings do not change it.`,
		Example: `  crdgate render clusters/production
  crdgate render clusters/production --unit 'HelmRelease/apps/*'
  crdgate render charts/app -f prod.yaml`,
		Args: needEntry,
	}
	given := addEntryFlags(command)
	const unitUsage = "print only the units whose KIND/NAMESPACE/NAME or name matches; repeatable"
	patterns := command.Flags().StringArray("unit", nil, unitUsage)
	c := &checking{app: a, failUnchecked: config.FailUnits}
	command.Flags().StringVar(&c.configFile, "config", "", "read this file, not the nearest "+config.FileName)
	c.addServerFlags(command).addFluxFlag(command).addArgoFlag(command).addRepoFlag(command)
	command.RunE = func(command *cobra.Command, entries []string) error {
		if err := errors.Join(c.prepare(command.Flags()), checkPatterns(*patterns)); err != nil {
			return err
		}
		var mutex sync.Mutex
		var units []deploy.Rendered
		c.plan.Rendered = func(own []deploy.Rendered) {
			mutex.Lock()
			defer mutex.Unlock()
			units = append(units, own...)
		}
		c.plan.AllowEmpty = true
		result, err := c.run(command.Context(), c.renderSteps(*given, entries[0], len(*patterns) > 0)...)
		if err != nil {
			return err
		}
		if result.Units == 0 {
			// Charts finish in any order.
			slices.SortFunc(units, func(a, b deploy.Rendered) int { return cmp.Compare(a.Unit, b.Unit) })
		}
		selected, selectErr := selectUnits(units, *patterns)
		if err := errors.Join(listing.Write(a.stdout, selected, a.secrets), selectErr, c.renderFailures(selected, result)); err != nil {
			return errors.Join(err, c.suggestEntries(entries[0]))
		}
		return nil
	}
	return command
}

func (c *checking) renderSteps(given config.Platform, entry string, namesUnits bool) []pipeline.Step {
	isConfigured := slices.ContainsFunc(c.config.Platforms, func(each config.Platform) bool { return each.HasEntry(entry) })
	_, isChart := c.config.EntryNamed(entry)
	isChart = isChart || source.IsChartFolder(source.ChartRoot(entry)) || strings.HasSuffix(entry, ".tgz")
	if !isChart || isConfigured || given.Root != "" || namesUnits {
		named := c.namedPlatform(given, entry)
		named.UpgradeFrom = ""
		return c.platformSteps(source.Finder{}, named)[:1]
	}
	charts := pipeline.Charts{Release: given.Release, Namespace: given.Namespace, Values: valuesOf(given)}
	return c.namedChartSteps(charts, []string{entry})
}

// suggestEntries is for a path that has not rendered. It names the configuration's entries beneath it, if it is none itself.
func (c *checking) suggestEntries(path string) error {
	var entries []string
	for _, chart := range c.config.Charts {
		entries = append(entries, chart.Path)
	}
	for _, platform := range c.config.Platforms {
		entries = append(entries, platform.Entry)
	}
	entries = slices.DeleteFunc(entries, func(entry string) bool { return !source.Within(entry, path) })
	if len(entries) == 0 || slices.ContainsFunc(entries, func(entry string) bool { return source.Within(path, entry) }) {
		return nil
	}
	return fmt.Errorf("%s is no entry of the configuration; name one that is: %s", path, strings.Join(slices.Compact(entries), ", "))
}

func checkPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--unit %q is no pattern: %w", pattern, err)
		}
	}
	return nil
}

// matchesUnit takes a pattern for the whole name of a unit, or for its last parts. A star also matches a slash.
func matchesUnit(pattern, unit string) bool {
	const slash = "\x00"
	parts := strings.Split(unit, "/")
	for i := range parts {
		// The pattern has been checked.
		if matches, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.Join(parts[i:], slash)); matches {
			return true
		}
	}
	return false
}

// selectUnits returns an error for each pattern that matches none.
func selectUnits(units []deploy.Rendered, patterns []string) (selected []deploy.Rendered, err error) {
	var names []string
	for _, unit := range units {
		names = append(names, unit.Unit)
		isNamed := slices.ContainsFunc(patterns, func(pattern string) bool { return matchesUnit(pattern, unit.Unit) })
		if isNamed && unit.IsSuspended {
			unit.Lacks = "it is suspended"
		}
		if isNamed || len(patterns) == 0 && !unit.IsExample {
			selected = append(selected, unit)
		}
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(names, func(name string) bool { return matchesUnit(pattern, name) }) {
			err = errors.Join(err, fmt.Errorf("no unit matches %q; %s", pattern, suggest.Choices(pattern, "units", names)))
		}
	}
	return selected, err
}

// renderFailures says why each unit lacks objects, with the first of its errors.
func (c *checking) renderFailures(units []deploy.Rendered, result finding.Result) error {
	result.Findings = finding.WithoutExplained(result.Findings)
	result = words.Result(result.Sorted())
	c.app.secrets.HideIn(&result)
	hideOutsideFiles(&result)
	var errs []error
	for _, failure := range result.Failures {
		errs = append(errs, errors.New(failure))
	}
	hasObjects := false
	for _, unit := range units {
		hasObjects = hasObjects || len(unit.Objects) > 0
		if unit.Lacks == "" {
			continue
		}
		isCause := func(f finding.Finding) bool { return f.Unit == unit.Unit && f.StopsDeployment() && f.Object == "" }
		if index := slices.IndexFunc(result.Findings, isCause); index >= 0 {
			unit.Lacks, _, _ = strings.Cut(report.Brief(result.Findings[index:index+1]), "\n")
		}
		errs = append(errs, fmt.Errorf("cannot render all of %s: %s", unit.Unit, unit.Lacks))
	}
	if !hasObjects && len(units) > 0 {
		return cmp.Or(errors.Join(errs...), errors.New("found no object to render"))
	}
	return errors.Join(errs...)
}
