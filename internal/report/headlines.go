package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/change"
)

// headline is one of the few lines that a plan starts with.
type headline struct {
	label, colour string
	items         []string
}

// headlines are those that have something to say, the gravest first.
func (r Report) headlines() []headline {
	var lost, crds, images, restarts []string
	for _, c := range r.Plan.Changes {
		if c.Loses != "" {
			lost = append(lost, strings.TrimSuffix(c.Name()+" and "+c.Loses+", in "+c.Cluster, ", in "))
		}
		if c.IsCRD {
			_, name, _ := strings.Cut(c.Object, "/")
			crds = append(crds, fmt.Sprintf("%s %sd", name, c.Action))
		}
		for _, image := range c.Images {
			images = append(images, describeImage(image))
		}
		if c.Restarts {
			restarts = append(restarts, c.Name())
		}
	}
	for _, name := range r.Plan.AlwaysRestart {
		restarts = append(restarts, name+", as on every upgrade")
	}
	unseen := slices.Clone(r.Plan.Unseen)
	if len(r.Failures) > 0 {
		unseen = append(unseen, Count(len(r.Failures), "input")+" that failed")
	}
	all := []headline{
		{"data deleted", red, lost}, {"CRDs", yellow, crds}, {"images", cyan, images}, {"restarts", cyan, restarts},
		{"not checked", yellow, unseen},
	}
	return slices.DeleteFunc(all, func(h headline) bool { return len(h.items) == 0 })
}

func describeImage(image change.Image) string {
	if image.Before == "" {
		return image.After + " is new"
	}
	repository := image.Before[:strings.LastIndexByte(image.Before, ':')+1]
	return image.Before + " -> " + strings.TrimPrefix(image.After, repository)
}

// text lists each item once, and counts those past the first few.
func (h headline) text(isVerbose bool) string {
	const mostItems = 5
	items := slices.Compact(slices.Sorted(slices.Values(h.items)))
	if len(items) <= mostItems || isVerbose {
		return strings.Join(items, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(items[:mostItems], "; "), len(items)-mostItems)
}

func (r Report) tally() string {
	counts := map[change.Action]int{}
	for _, c := range r.Plan.Changes {
		counts[c.Action]++
	}
	switch {
	case len(counts) > 0:
		const format = "%d to create, %d to update, %d to delete"
		return fmt.Sprintf(format, counts[change.Create], counts[change.Update], counts[change.Delete])
	case len(r.Plan.Unseen)+len(r.Failures)+len(r.Skipped) > 0:
		return "no changes in what could be checked"
	}
	return "no changes"
}

func (r Report) writeHeadlines(out *strings.Builder) {
	if r.Plan == nil {
		return
	}
	fmt.Fprintf(out, "%s %s\n", r.paint(bold, "plan:"), r.tally())
	for _, h := range r.headlines() {
		fmt.Fprintf(out, "%s %s\n", r.paint(h.colour, h.label+":"), Printable(h.text(r.Verbose)))
	}
	out.WriteByte('\n')
}

func (r Report) markdownHeadlines() string {
	if r.Plan == nil {
		return ""
	}
	text := "- **plan:** " + r.tally() + "\n"
	for _, h := range r.headlines() {
		text += fmt.Sprintf("- **%s:** %s\n", h.label, markdownText(h.text(r.Verbose)))
	}
	return text + "\n"
}
