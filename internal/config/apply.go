package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// pathPattern matches a path from the file's folder, and all beneath it.
type pathPattern struct {
	compiled glob.Glob
	// anchored keeps */x from matching an x at the top.
	anchored bool
}

func compilePath(pattern string) (pathPattern, error) {
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	if pattern == "." {
		pattern = "**"
	}
	compiled, err := glob.Compile(pattern, '/')
	if err != nil {
		err = fmt.Errorf("the pattern %q is malformed: %w", pattern, err)
	}
	return pathPattern{compiled: compiled, anchored: !strings.HasPrefix(pattern, "**")}, err
}

func (p pathPattern) matches(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		// The slash lets **/x match an x at the top.
		if p.compiled.Match(name) || !p.anchored && p.compiled.Match("/"+name) {
			return true
		}
	}
	return false
}

// relative returns a path from the file's folder, or "." for one outside it, which no pattern matches.
func (c *Config) relative(name string) string {
	for _, pair := range [][2]string{{c.folder, name}, {c.root, source.RealPath(name)}} {
		if relative, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return "."
}

// Excludes reports whether a file or folder is left out of searches.
func (c *Config) Excludes(name string) bool {
	if len(c.excludes) == 0 {
		return false
	}
	relative := c.relative(name)
	return slices.ContainsFunc(c.excludes, func(pattern pathPattern) bool { return pattern.matches(relative) })
}

// Apply sets the severities and takes out what is ignored. After a full run, ran names the
// commands that took part, and ignores that matched nothing are reported; otherwise it is nil.
func (c *Config) Apply(result finding.Result, ran []string) finding.Result {
	findings := result.Findings
	var dropped []finding.Finding
	used := make([]bool, len(c.Ignore))
	result.Findings = nil
	keep := func(f finding.Finding, ignored bool) {
		severity := c.severityOf(f)
		if ignored || severity == ruleOff {
			dropped = append(dropped, f)
		} else {
			f.Severity = cmp.Or(finding.Severity(severity), f.Severity)
			result.Report(f)
		}
	}
	for _, f := range findings {
		ignored := false
		for i, entry := range c.Ignore {
			if c.ignores(entry, f) {
				used[i] = true
				ignored = true
			}
		}
		keep(f, ignored)
	}
	for i, entry := range c.Ignore {
		if entry.Key != "" && rules.IsAboutChange(entry.rule()) {
			// Once its change is merged it matches nothing, and it can hide no other change.
			continue
		}
		rule, _ := rules.Named(entry.rule())
		couldMatch := ran != nil && len(result.Failures) == 0 && (rule.Command == "" || slices.Contains(ran, rule.Command))
		if couldMatch && !used[i] {
			keep(c.unusedIgnore(i), false)
		}
	}
	// One that stands in for an error would count twice.
	dropped = slices.DeleteFunc(dropped, func(f finding.Finding) bool { return len(f.Unless) > 0 })
	result.Ignored += len(finding.Sorted(dropped))
	return result
}

func (c *Config) unusedIgnore(index int) finding.Finding {
	list := manifest.Keys("ignore")
	found := c.object.Finding(rules.UnusedIgnore, list.Index(index),
		"this ignore entry matches nothing", "remove it, or correct its selectors")
	found.Object = ""
	// An entry is known by its selectors alone: its reason is wording.
	entry := c.Ignore[index]
	found.Field = list.String()
	selectors := entry.Selectors
	cause := []string{"rule=" + selectors.Rule, "file=" + selectors.File, "object=" + selectors.Object, "path=" + selectors.Path}
	// These two count only when set, so that the keys of entries without them stay as users stored them.
	if selectors.Impact != "" {
		cause = append(cause, "impact="+selectors.Impact)
	}
	if entry.Key != "" {
		cause = append(cause, "key="+entry.Key)
	}
	return found.Because(cause...)
}
