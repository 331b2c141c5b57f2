package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Selectors pick the findings that match all of those that are set.
type Selectors struct {
	Rule   string `yaml:"rule"`
	File   string `yaml:"file"`
	Object string `yaml:"object"`
	Path   string `yaml:"path"`
	Impact string `yaml:"impact"`

	file   pathPattern
	object glob.Glob
}

// Ignore accepts the findings that match all of its selectors, and its key if it has one.
type Ignore struct {
	Selectors Selectors `yaml:",inline"`
	Key       string    `yaml:"key"`
	Reason    string    `yaml:"reason"`
}

// Severity sets the severity of the findings that match all of its selectors.
type Severity struct {
	Selectors Selectors `yaml:",inline"`
	Severity  string    `yaml:"severity"`
}

var (
	impacts   = []string{finding.ImpactNewObjects, finding.ImpactEdits, finding.ImpactStoredObjects, finding.ImpactStatus}
	keyForm   = regexp.MustCompile(`^[a-z0-9-]+:[0-9a-f]{16}$`)
	listIndex = regexp.MustCompile(`\[\d+\]`)
)

func (s *Selectors) isEmpty() bool {
	return s.Rule+s.File+s.Object+s.Path+s.Impact == ""
}

func (s *Selectors) validate(m *mistakes, at manifest.Path) {
	if s.Rule != "" {
		m.check(at.Key("rule"), knownRule(s.Rule))
	}
	if s.Impact != "" && !slices.Contains(impacts, s.Impact) {
		choices := suggest.Choices(s.Impact, "impacts", slices.Clone(impacts))
		m.at(at.Key("impact"), fmt.Sprintf("unknown impact %q; %s", s.Impact, choices))
	}
	var err error
	s.file, err = compilePath(cmp.Or(s.File, "**"))
	m.check(at.Key("file"), err)
	s.object, err = glob.Compile(cmp.Or(s.Object, "*"))
	m.check(at.Key("object"), err)
}

func (entry *Ignore) validate(m *mistakes, at manifest.Path) {
	if strings.TrimSpace(entry.Reason) == "" {
		m.at(at, "an ignore entry needs a reason")
	}
	entry.Selectors.validate(m, at)
	switch {
	case entry.Key == "" && entry.Selectors.isEmpty():
		m.at(at, "an ignore entry needs a rule, file, object or path, or else an impact or a key")
	case entry.Key == "":
	case !keyForm.MatchString(entry.Key):
		m.at(at.Key("key"), fmt.Sprintf("%q is not a finding's key; copy it whole from the report, or from -o json", entry.Key))
	case entry.Selectors.Rule != "" && entry.Selectors.Rule != entry.rule():
		m.at(at.Key("rule"), fmt.Sprintf("the key is one of the rule %q; remove this line", entry.rule()))
	default:
		m.check(at.Key("key"), knownRule(entry.rule()))
	}
}

// rule returns the only rule that an entry can match, or "".
func (entry *Ignore) rule() string {
	ofKey, _, _ := strings.Cut(entry.Key, ":")
	return cmp.Or(ofKey, entry.Selectors.Rule)
}

func (entry *Severity) validate(m *mistakes, at manifest.Path) {
	entry.Selectors.validate(m, at)
	if entry.Selectors.isEmpty() {
		m.at(at, "a severities entry needs an impact, path, rule, file or object")
	}
	if entry.Severity == "" {
		m.at(at, "a severities entry needs a severity: error, warning or off")
	} else {
		m.check(at.Key("severity"), knownSeverity(entry.Severity))
	}
}

func knownSeverity(name string) error {
	if slices.Contains([]string{string(finding.Error), string(finding.Warning), ruleOff}, name) {
		return nil
	}
	return fmt.Errorf("unknown severity %q; use error, warning or off", name)
}

func (c *Config) ignores(entry Ignore, f finding.Finding) bool {
	// In an ignore entry, "spec" has always stood for ".spec" too.
	path := entry.Selectors.Path
	inPath := matchesPath(path, f) || isWithin(f.Path, "."+path)
	return inPath && c.matchesAllButPath(entry.Selectors, f) && (entry.Key == "" || entry.Key == f.Key().String())
}

// severityOf returns what the last matching entry or else the rules say, or "" if nothing does.
func (c *Config) severityOf(f finding.Finding) string {
	for _, entry := range slices.Backward(c.Severities) {
		if matchesPath(entry.Selectors.Path, f) && c.matchesAllButPath(entry.Selectors, f) {
			return entry.Severity
		}
	}
	return c.Rules[f.Rule]
}

func (c *Config) matchesAllButPath(s Selectors, f finding.Finding) bool {
	_, name, _ := strings.Cut(f.Object, "/")
	return (s.Rule == "" || s.Rule == f.Rule) &&
		(s.Impact == "" || s.Impact == f.Impact) &&
		(s.Object == "" || s.object.Match(f.Object) || s.object.Match(name)) &&
		(s.File == "" || s.file.matches(c.relative(f.File)) || f.GoFile != "" && s.file.matches(c.relative(f.GoFile)))
}

// matchesPath takes a path with a leading dot as JSON prints it, and any other as messages do.
func matchesPath(path string, f finding.Finding) bool {
	if path == "" {
		return true
	}
	if !strings.HasPrefix(path, ".") {
		if f.Change != nil {
			return isWithin(f.Change.Field, path)
		}
		path = "." + path
	}
	return isWithin(f.Path, path) || isWithin(listIndex.ReplaceAllString(f.Path, "[]"), path)
}

func isWithin(path, ancestor string) bool {
	beneath, hasPrefix := strings.CutPrefix(path, ancestor)
	return hasPrefix && (beneath == "" || beneath[0] == '.' || beneath[0] == '[')
}
