package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// Platform is an entry of Flux or Argo CD, with what "crdgate platform" takes as flags.
type Platform struct {
	Entry       string     `yaml:"entry"`
	Root        string     `yaml:"root"`
	UpgradeFrom string     `yaml:"upgradeFrom"`
	Charts      string     `yaml:"charts"`
	Values      []string   `yaml:"values"`
	Presets     []string   `yaml:"presets"`
	Set         []string   `yaml:"set"`
	With        []string   `yaml:"with"`
	Namespace   string     `yaml:"namespace"`
	Release     string     `yaml:"release"`
	Provides    []Provides `yaml:"provides"`
	// SetString and SetJSON come only from flags.
	SetString, SetJSON []string `yaml:"-"`
}

// Provides says what a unit makes at run time, which no file shows. In its patterns, * does not match a slash.
type Provides struct {
	// Unit is KIND/NAMESPACE/NAME, for a Kustomization, a HelmRelease or an Application.
	Unit string `yaml:"unit"`
	// Kinds are patterns over GROUP/KIND.
	Kinds []string `yaml:"kinds"`
	// Objects are patterns over KIND/NAMESPACE/NAME, or KIND/NAME for an object in no namespace.
	Objects []string `yaml:"objects"`
}

// MatchesKind reports whether the unit registers a kind.
func (p Provides) MatchesKind(kind schema.GroupKind) bool {
	return matchesAny(p.Kinds, kind.Group+"/"+kind.Kind)
}

// MatchesObject reports whether the unit makes an object. The namespace is "" for an object in none.
func (p Provides) MatchesObject(kind, namespace, name string) bool {
	if namespace == "" {
		return matchesAny(p.Objects, kind+"/"+name)
	}
	return matchesAny(p.Objects, kind+"/"+namespace+"/"+name)
}

// HasEntry reports whether a path leads to its entry.
func (p Platform) HasEntry(path string) bool {
	return source.RealPath(p.Entry) == source.RealPath(path)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, err := path.Match(pattern, name)
		return err == nil && matched
	})
}

func (p Platform) validate(m *mistakes, at manifest.Path) {
	if p.Entry == "" {
		m.at(at, "a platform needs an entry")
	}
	m.check(at.Key("presets"), checkPresets(p.Presets))
	for i, provides := range p.Provides {
		provides.validate(m, at.Key("provides").Index(i))
	}
}

func (p Provides) validate(m *mistakes, at manifest.Path) {
	const unitForms = "Kustomization/NAMESPACE/NAME or HelmRelease/NAMESPACE/NAME or Application/NAMESPACE/NAME"
	kind, _, _ := strings.Cut(p.Unit, "/")
	switch {
	case p.Unit == "":
		m.at(at, "a provides entry needs a unit: "+unitForms)
	case !hasParts(p.Unit, 3) || !slices.Contains([]string{"Kustomization", "HelmRelease", "Application"}, kind):
		m.at(at.Key("unit"), fmt.Sprintf("the unit %q must be written as %s", p.Unit, unitForms))
	}
	if len(p.Kinds)+len(p.Objects) == 0 {
		m.at(at, "a provides entry needs kinds or objects")
	}
	for i, pattern := range p.Kinds {
		m.check(at.Key("kinds").Index(i), checkNamePattern(pattern, "GROUP/KIND", 2))
	}
	for i, pattern := range p.Objects {
		m.check(at.Key("objects").Index(i), checkNamePattern(pattern, "KIND/NAMESPACE/NAME or KIND/NAME", 2, 3))
	}
}

func checkNamePattern(pattern, form string, counts ...int) error {
	if !hasParts(pattern, counts...) {
		return fmt.Errorf("the pattern %q must be written as %s", pattern, form)
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("the pattern %q is malformed", pattern)
	}
	return nil
}

// hasParts reports whether slashes divide a name into one of some counts of parts, none of them empty.
func hasParts(name string, counts ...int) bool {
	parts := strings.Split(name, "/")
	return slices.Contains(counts, len(parts)) && !slices.Contains(parts, "")
}

func (c *Config) resolvePlatform(platform *Platform) {
	platform.Entry = c.resolved(platform.Entry)
	platform.Root = c.resolved(platform.Root)
	platform.UpgradeFrom = c.resolved(platform.UpgradeFrom)
	platform.Charts = c.resolved(platform.Charts)
	c.resolve(platform.Values)
	c.resolve(platform.With)
}
