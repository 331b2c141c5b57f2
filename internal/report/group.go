package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// minGroup is how many places a cause needs before they become one entry. Fewer may be alike by chance.
const minGroup = 4

// entry is a finding as people see it, with the others of its cause that it stands for.
type entry struct {
	shown  finding.Finding
	others []finding.Finding
}

// cause is what the findings of one entry share.
type cause struct {
	rule      string
	severity  finding.Severity
	impact    string
	facts     string
	lastSteps string
	// hint parts findings whose rule gives no facts.
	hint string
}

func causeOf(f finding.Finding) cause {
	c := cause{rule: f.Rule, severity: f.Severity, impact: f.Impact}
	if f.Group != "" {
		c.facts = f.Group
		return c
	}
	if change := f.Change; change != nil {
		// A shared Go type shows under many parents, so only the field's own name and the keyword count.
		c.facts = change.Facts
		c.lastSteps = lastSteps("."+change.Field, 1) + lastSteps(f.Field, 1)
		return c
	}
	c.facts = f.Cause
	c.lastSteps = lastSteps(f.Field, 2)
	if f.Cause == "" {
		c.hint = f.Hint
	}
	return c
}

// step matches a quoted key, a list item or a plain key.
var step = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|\.[^.\[]+`)

// lastSteps returns the last keys of a field, without its list items.
func lastSteps(field string, count int) string {
	keys := slices.DeleteFunc(step.FindAllString(field, -1), func(text string) bool {
		return strings.HasPrefix(text, "[") && !strings.HasPrefix(text, `["`)
	})
	return strings.Join(keys[max(len(keys)-count, 0):], "")
}

// entries groups the findings by cause, in the order of their first places.
func (r Report) entries() []entry {
	causes := make([]cause, len(r.Findings))
	members := map[cause][]finding.Finding{}
	for i, f := range r.Findings {
		causes[i] = causeOf(f)
		members[causes[i]] = append(members[causes[i]], f)
	}
	var entries []entry
	isShown := map[cause]bool{}
	for i, f := range r.Findings {
		c := causes[i]
		hasOnlyWording := c.facts == "" && c.lastSteps == ""
		switch {
		case r.Verbose || hasOnlyWording || len(members[c]) < minGroup && (f.Consequence != finding.NotKnown || len(members[c]) == 1):
			entries = append(entries, entry{shown: f})
		case !isShown[c]:
			isShown[c] = true
			entries = append(entries, groupOf(members[c]))
		}
	}
	return entries
}

// errorsFirst returns the entries for a format that may not have room for all.
func (r Report) errorsFirst() []entry {
	entries := r.entries()
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.shown.Severity, b.shown.Severity) })
	return entries
}

// groupOf shows the first finding that has an example, or else the first.
func groupOf(findings []finding.Finding) entry {
	shown := max(slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Example != "" }), 0)
	return entry{shown: findings[shown], others: slices.Concat(findings[:shown], findings[shown+1:])}
}

// morePlaces counts the findings that are not shown, or is "" if there are none.
func (e entry) morePlaces() string {
	if len(e.others) == 0 {
		return ""
	}
	files := map[string]bool{}
	for _, f := range e.others {
		files[asShown(f).File] = true
	}
	return fmt.Sprintf("and %s in %s; --verbose lists them", Count(len(e.others), "more place"), Count(len(files), "file"))
}
