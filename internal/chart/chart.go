package chart

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Options describe the release to simulate.
type Options struct {
	rules.Options
	// KubeVersion is Version as the user wrote it, for templates that compare patch releases.
	KubeVersion        string
	Release, Namespace string
	Values             map[string]any
	// Installed is what the cluster has, or nil if that is not known.
	Installed *Cluster
	// UpgradeFrom is the chart of the release that is installed, or "".
	UpgradeFrom string
	// Unreleased is set when UpgradeFrom is only an earlier commit. It need not render, and excuses no fresh install.
	Unreleased bool
	// AllowAlpha makes a breaking change to an alpha version a warning.
	AllowAlpha bool
	Pool       *source.Pool
}

// Check installs a chart on a model of a cluster, and upgrades it.
func Check(location Location, options Options) (result finding.Result) {
	options.Release, options.Namespace = cmp.Or(options.Release, "release-name"), cmp.Or(options.Namespace, "default")
	if err := source.Guard(location.Path, func() { result = checkChart(location, options) }); err != nil {
		result.Fail(err)
	}
	return result
}

func checkChart(location Location, options Options) (result finding.Result) {
	c, err := open(location.Path, options)
	switch {
	case err != nil && !location.Named && !isFolder(location.Path):
		result.Skipped = []finding.Skip{{File: location.Path, Reason: "not a chart: " + err.Error()}}
		return result
	case err != nil:
		result.Charts++
		result.Report(rules.ChartRender.InFile(definitionOf(location.Path), "Helm cannot load the chart: "+err.Error(), "correct what the message names"))
		return result
	case c.root.Metadata.Type == "library":
		result.Skipped = []finding.Skip{{File: location.Path, Reason: "a library chart"}}
		return result
	}
	result.Charts++
	if err := c.resolve(); err != nil {
		result.Report(c.renderFailure(err, nil))
		return result
	}
	installed, err := c.install()
	if err != nil {
		installed.Report(c.renderFailure(err, installed.rendering))
	} else {
		installed.checkSize()
		installed.checkGatedObjects()
		installed.checkNextUpgrade()
	}
	if result.Add(installed.Result); options.UpgradeFrom != "" {
		result = c.checkUpgrade(installed, result)
	}
	result.Report(c.checkIgnoredFiles()...)
	result.CRDs, result.Resources, result.Unchecked = installed.countCRDs(), len(c.checked), len(c.unchecked)
	return result
}

func definitionOf(location string) string {
	if isFolder(location) {
		return filepath.Join(location, "Chart.yaml")
	}
	return location
}

// install returns the findings of crds/ even if the templates do not render.
func (c *loaded) install() (*deployment, error) {
	d := &deployment{loaded: c, rendering: &rendering{}, cluster: cmp.Or(c.Installed, freshCluster(c.Namespace)).clone()}
	d.fromFolder, d.Findings = c.crdsFolderItems()
	checkCRDs(d.fromFolder, c.Options)
	for _, i := range d.fromFolder {
		d.Report(i.findings...)
	}
	d.installFolder()
	d.before = d.cluster.clone()
	var err error
	if d.rendering, err = c.render(scene{cluster: d.before}); err == nil {
		d.apply()
	}
	return d, err
}

func (d *deployment) countCRDs() (count int) {
	for _, i := range slices.Concat(d.fromFolder, d.items) {
		if i.IsCRD() {
			count++
		}
	}
	return count
}

var readsReleaseState = regexp.MustCompile(`IsInstall|IsUpgrade|Revision|APIVersions`)

// checkNextUpgrade upgrades the release to the same chart, if its templates can tell the difference.
func (d *deployment) checkNextUpgrade() {
	if len(d.found)+len(d.missed) == 0 && !d.mentions(readsReleaseState) {
		return
	}
	next, err := d.upgradeFrom(d, d.fromFolder)
	if err != nil {
		// A lookup may find more in a real cluster, and "required" or "fail" may ask for other values on an upgrade.
		if len(next.found)+len(next.missed) > 0 || strings.HasPrefix(err.Error(), "execution error at") {
			d.note(finding.Inconclusive, "its own next upgrade does not render offline: "+oneLine(err))
			return
		}
		failure := d.renderFailure(err, next.rendering)
		failure.Message = "on any upgrade, " + failure.Message
		d.Report(failure)
		return
	}
	// What the install has reported at a place, the upgrade would only say again in other words.
	d.Report(slices.DeleteFunc(next.Findings, func(f finding.Finding) bool { return slices.ContainsFunc(d.Findings, f.SameKey) })...)
	d.Notes = append(d.Notes, next.Notes...)
}

// checkUpgrade puts the upgrade from the old chart first. What stops only a fresh install becomes a warning.
func (c *loaded) checkUpgrade(installed *deployment, result finding.Result) finding.Result {
	old, err := installOld(c.UpgradeFrom, c.Options)
	if err != nil && c.Unreleased {
		result.Notes = append(result.Notes, finding.Note{Kind: finding.Unchecked, File: c.path, Message: "its upgrade, because the old chart does not install: " + oneLine(err)})
		return result
	} else if err != nil {
		result.Fail(fmt.Errorf("cannot install %s, the chart to upgrade from: %w", c.UpgradeFrom, err))
		return result
	}
	upgraded, err := c.upgradeFrom(old, installed.fromFolder)
	if err != nil {
		upgraded.Report(c.renderFailure(err, upgraded.rendering))
	}
	for _, f := range result.Findings {
		if slices.ContainsFunc(upgraded.Findings, f.SameKey) {
			continue
		}
		if !c.Unreleased && f.Severity == finding.Error && (f.Rule == rules.CRDOrdering.Name || f.Rule == rules.ChartRender.Name) {
			f.Severity, f.Message = finding.Warning, "on a fresh cluster: "+f.Message
		}
		upgraded.Report(f)
	}
	result.Findings, result.Notes = upgraded.Findings, append(result.Notes, upgraded.Notes...)
	return result
}

// installOld takes the old release as installed, whatever is wrong with it.
func installOld(location string, options Options) (*deployment, error) {
	old, err := open(location, options)
	if err != nil {
		return nil, err
	}
	if err := old.resolve(); err != nil {
		return nil, err
	}
	d, err := old.install()
	for _, document := range d.documents {
		for _, problem := range document.problems {
			return nil, fmt.Errorf("%s: %s", problem.File, problem.Message)
		}
	}
	return d, err
}
