package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// folderVariable stands for the name of a chart's folder in a release's name or namespace.
const folderVariable = "$folder"

// Chart is a chart, a folder of charts or a pattern, and the release to try each chart as.
type Chart struct {
	Path      string        `yaml:"path"`
	Settings  ChartSettings `yaml:",inline"`
	Overrides []Override    `yaml:"overrides"`

	selector chartSelector
	// at is where the entry is in the file.
	at manifest.Path
}

// Override changes the settings of some of an entry's charts, or leaves them out.
type Override struct {
	Path     string        `yaml:"path"`
	Settings ChartSettings `yaml:",inline"`
	// Skip is the reason to leave the charts out.
	Skip string `yaml:"skip"`

	selector chartSelector
}

// ChartSettings are what "crdgate chart" takes as flags.
type ChartSettings struct {
	Values      []string `yaml:"values"`
	Presets     []string `yaml:"presets"`
	Set         []string `yaml:"set"`
	Namespace   string   `yaml:"namespace"`
	Release     string   `yaml:"release"`
	Deployer    string   `yaml:"deployer"`
	ServerSide  *bool    `yaml:"serverSide"`
	Installed   []string `yaml:"installed"`
	UpgradeFrom string   `yaml:"upgradeFrom"`
}

// overlaid adds the values of narrower settings, and takes each of their other keys that is set.
func (s ChartSettings) overlaid(narrower ChartSettings) ChartSettings {
	s.Values = slices.Concat(s.Values, narrower.Values)
	s.Set = slices.Concat(s.Set, narrower.Set)
	s.Namespace = cmp.Or(narrower.Namespace, s.Namespace)
	s.Release = cmp.Or(narrower.Release, s.Release)
	s.Deployer = cmp.Or(narrower.Deployer, s.Deployer)
	s.ServerSide = cmp.Or(narrower.ServerSide, s.ServerSide)
	s.UpgradeFrom = cmp.Or(narrower.UpgradeFrom, s.UpgradeFrom)
	if narrower.Presets != nil {
		s.Presets = narrower.Presets
	}
	if narrower.Installed != nil {
		s.Installed = narrower.Installed
	}
	return s
}

// SettingsOf returns the settings of one chart of an entry, and the reason to leave it out, if there is one.
// The zero entry gives the defaults.
func (c *Config) SettingsOf(entry Chart, chart string) (settings ChartSettings, skip string) {
	settings = ChartSettings{Deployer: c.Deployer, ServerSide: c.ServerSide}.overlaid(c.ChartDefaults).overlaid(entry.Settings)
	for _, override := range entry.Overrides {
		if override.selector.selects(chart) {
			settings = settings.overlaid(override.Settings)
			skip = cmp.Or(override.Skip, skip)
		}
	}
	folder := folderName(chart)
	settings.Release = strings.ReplaceAll(settings.Release, folderVariable, folder)
	settings.Namespace = strings.ReplaceAll(settings.Namespace, folderVariable, folder)
	return settings, skip
}

var archiveSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*)?\.(tgz|tar\.gz)$`)

// folderName is, for an archive, its name without the version.
func folderName(chart string) string {
	if absolute, err := filepath.Abs(chart); err == nil {
		chart = absolute
	}
	return archiveSuffix.ReplaceAllString(filepath.Base(chart), "")
}

// EntryNamed returns the first entry whose path is the given one.
func (c *Config) EntryNamed(path string) (Chart, bool) {
	for _, entry := range c.Charts {
		if source.RealPath(entry.Path) == source.RealPath(path) {
			return entry, true
		}
	}
	return Chart{}, false
}

// EntryCovering returns the first entry that selects a chart and tells its charts apart, or else the zero entry.
// One that only names a folder speaks for that folder as a whole.
func (c *Config) EntryCovering(chart string) Chart {
	for _, entry := range c.Charts {
		usesFolder := strings.Contains(entry.Settings.Release+" "+entry.Settings.Namespace, folderVariable)
		tellsApart := entry.selector.isPattern() || len(entry.Overrides)+len(entry.Settings.Presets) > 0 || usesFolder
		if tellsApart && entry.selector.selects(chart) {
			return entry
		}
	}
	return Chart{}
}

// Upgrades reports whether any chart of an entry is given an old version.
func (c *Config) Upgrades(entry Chart) bool {
	hasOld := func(override Override) bool { return override.Settings.UpgradeFrom != "" }
	return c.ChartDefaults.UpgradeFrom != "" || entry.Settings.UpgradeFrom != "" || slices.ContainsFunc(entry.Overrides, hasOld)
}

// Locate returns an entry's path or, for a pattern, the charts that match. An override that matches none is an error.
func (c *Config) Locate(entry Chart) ([]string, error) {
	if !entry.selector.isPattern() && len(entry.Overrides)+len(entry.Settings.Presets) == 0 {
		return []string{entry.Path}, nil
	}
	found, errs := source.Finder{}.FindCharts([]string{entry.selector.folder})
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	var charts []string
	for _, chart := range found {
		if entry.selector.selects(chart.Path) {
			charts = append(charts, chart.Path)
		}
	}
	m := &mistakes{object: c.object}
	if len(charts) == 0 {
		m.at(entry.at.Key("path"), fmt.Sprintf("found no chart in %s", entry.Path))
	}
	m.check(entry.at.Key("presets"), RequirePresets(charts, entry.Settings.Presets))
	for i, override := range entry.Overrides {
		if !slices.ContainsFunc(charts, override.selector.selects) {
			message := fmt.Sprintf("%s matches no chart in %s; write its path from this file's folder", override.Path, entry.Path)
			m.at(entry.at.Key("overrides").Index(i).Key("path"), message)
		}
	}
	if !entry.selector.isPattern() {
		return []string{entry.Path}, m.err()
	}
	return charts, m.err()
}

func (c *Config) validateChart(m *mistakes, entry *Chart, at manifest.Path) {
	entry.at = at
	if entry.Path == "" {
		m.at(at, "a chart needs a path")
	}
	var err error
	entry.selector, err = c.compileSelector(entry.Path)
	m.check(at.Key("path"), err)
	m.check(at.Key("deployer"), knownDeployer(entry.Settings.Deployer))
	m.check(at.Key("presets"), checkPresets(entry.Settings.Presets))
	for i := range entry.Overrides {
		override := &entry.Overrides[i]
		overrideAt := at.Key("overrides").Index(i)
		if override.Path == "" {
			m.at(overrideAt, "an override needs a path")
		}
		if skip := strings.ToLower(override.Skip); skip == "true" || skip == "false" {
			m.at(overrideAt.Key("skip"), "skip takes the reason to leave the chart out")
		}
		override.selector, err = c.compileSelector(override.Path)
		m.check(overrideAt.Key("path"), err)
		m.check(overrideAt.Key("deployer"), knownDeployer(override.Settings.Deployer))
		m.check(overrideAt.Key("presets"), checkPresets(override.Settings.Presets))
	}
}

func (c *Config) resolveChart(entry *Chart) {
	entry.Path = c.resolved(entry.Path)
	c.resolveSettings(&entry.Settings)
	for i := range entry.Overrides {
		override := &entry.Overrides[i]
		override.Path = c.resolved(override.Path)
		c.resolveSettings(&override.Settings)
	}
}

func (c *Config) resolveSettings(settings *ChartSettings) {
	c.resolve(settings.Values)
	c.resolve(settings.Installed)
	settings.UpgradeFrom = c.resolved(settings.UpgradeFrom)
}
