package explore

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/rules"
)

// templateOf returns the one that a finding is in, or nil.
func (s *search) templateOf(found finding.Finding) *helm.Template {
	for _, template := range s.templates {
		if template.FileName() == found.File {
			return template
		}
	}
	return nil
}

// report adds the warning for a finding, unless its line or its choices have one.
func (s *search) report(found finding.Finding, own choices, trial Trial) {
	var flags, conditions, names []string
	for _, f := range s.flagsOf(own) {
		flags = append(flags, f.String())
	}
	for _, c := range own {
		switch {
		case c.release != "":
			flags = append(flags, "--release "+c.release)
			names = append(names, "release")
		case c.api != "":
			conditions = append(conditions, "where "+c.api+" is served")
		case c.lookup != nil:
			conditions = append(conditions, "once "+c.lookup.String()+" finds something")
			names = append(names, "lookup", c.lookup.Kind.Kind)
		default:
			names = append(names, strings.Join(c.path, "."))
		}
	}
	if len(flags) > 0 {
		conditions = slices.Insert(conditions, 0, "with "+strings.Join(flags, " "))
	}
	worded := words.Result(finding.Result{Findings: []finding.Finding{found}}).Findings[0]
	if match := failingExpression.FindStringSubmatch(worded.Message); match != nil && trial.Err != nil {
		worded.Message = fmt.Sprintf("Helm cannot render the chart: at <%s>: %s", match[1], match[2])
	}
	warning := s.place(found, own, trial)
	warning.Rule, warning.Severity = rules.BreaksWithValues.Name, finding.Warning
	warning.Message = strings.Join(conditions, ", ") + ": " + worded.Message
	warning.Hint = worded.Hint
	if isUnreadable(found) {
		warning.Hint = "correct the template, or refuse these values with required, fail or values.schema.json"
	}
	warning.Object, warning.Path, warning.Secrets, warning.FromOutside = found.Object, found.Path, found.Secrets, found.FromOutside
	warning.Flags = flags
	slices.Sort(names)
	warning = warning.Because(append([]string{found.Rule, path.Base(warning.File)}, names...)...)
	isSaid := func(other finding.Finding) bool { return other.File == warning.File && other.Line == warning.Line }
	cause := reportedCause{found, own}
	if !slices.ContainsFunc(s.result.Findings, isSaid) && !slices.ContainsFunc(s.reported, cause.isSame) {
		s.result.Report(warning)
		s.reported = append(s.reported, cause)
	}
}

type reportedCause struct {
	found   finding.Finding
	choices choices
}

func isRenamed(cause reportedCause) bool {
	return cause.choices.has(choice{release: longestName})
}

// isSame is true of two findings under the same choices, in one file or with one cause. All names that are too long are one.
func (c reportedCause) isSame(other reportedCause) bool {
	isAlike := c.found.File == other.found.File || c.found.Rule == other.found.Rule && c.found.Cause == other.found.Cause
	return c.choices.key() == other.choices.key() && isAlike || isRenamed(c) && isRenamed(other)
}

// place returns a finding without words at the line of the template that a finding comes from.
func (s *search) place(found finding.Finding, own choices, trial Trial) finding.Finding {
	template := s.templateOf(found)
	switch {
	case template == nil:
		return finding.Finding{
			File: found.File, Line: found.Line, Column: found.Column, Rendered: found.Rendered, Revision: found.Revision,
			Excerpt: found.Excerpt,
		}
	case !found.Rendered:
		return template.FindingAt(found.Line, rules.BreaksWithValues, "", "")
	}
	output := strings.Split(trial.Rendering.Texts[template.Name], "\n")
	lines := strings.Split(template.Syntax.Text(), "\n")
	first, last := sourceOfLine(lines, output, found.Line)
	// YAML that does not parse is often noticed some lines off.
	slack := 0
	if isUnreadable(found) {
		slack = 8
	}
	line, distance := first, slack+1
	var inHelper *flow.Use
	now := s.start.with(own...)
	for _, use := range s.flow.Uses {
		isChosen := slices.ContainsFunc(own, func(c choice) bool { return c.path != nil && use.Path.Within(c.path) })
		if use.Root != template.Name || use.As == flow.Tested || !isChosen || !now.allows(use.Guards) {
			continue
		}
		at := use.Template.Line(use.Position)
		if use.Template != template.Syntax {
			inHelper = &use
		} else if off := max(first-at, at-last, 0); off < distance {
			line, distance = at, off
		}
	}
	// What a helper writes is mended there, however many templates include it.
	if inHelper != nil && distance > slack && callsHelper.MatchString(strings.Join(lines[max(first-1-slack, 0):last], "\n")) {
		template = s.templates[slices.IndexFunc(s.templates, func(t *helm.Template) bool { return t.Syntax == inHelper.Template })]
		line = inHelper.Template.Line(inHelper.Position)
	}
	return template.FindingAt(line, rules.BreaksWithValues, "", "")
}

var callsHelper = regexp.MustCompile(`\b(?:include|template) "`)
