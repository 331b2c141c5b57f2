package helm

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm/sandbox"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Helm's engine flattens its errors to text, in which positions stand as TEMPLATE:LINE or TEMPLATE:LINE:COLUMN.
var (
	templatePosition = regexp.MustCompile(`([^\s(:"]+/templates/[^:()"\n]+):(\d+)`)
	templateName     = regexp.MustCompile(`[^\s(:"]+/templates/[^:()"\n]+(:\d+)*`)
)

// LoadFailure reports an error of Load.
func LoadFailure(place source.Place, err error) finding.Finding {
	if place.IsFolder() {
		place = place.Join("Chart.yaml")
	}
	message := "Helm cannot load the chart: " + err.Error()
	return chartFile{place: place}.finding(rules.ChartRender, message, "correct what the message names").Because("load")
}

// Failure places an error of Resolve or Render at the innermost template line that it names. attempt may be nil.
func (c *Chart) Failure(err error, attempt *Rendering) finding.Finding {
	if stopped, isLimit := errors.AsType[*sandbox.LimitError](err); isLimit {
		message := fmt.Sprintf("the render of chart %s was stopped: %s", c.Name(), stopped)
		const hint = "look for a loop or a recursion without end, in a template or in a value that tpl runs"
		return c.Finding(rules.RenderLimit, message, hint).Because(stopped.Limit)
	}
	message := "Helm cannot render the chart: " + OneLine(err)
	hint := "correct the chart, or give it the values that it needs with -f or --set"
	if attempt != nil && len(attempt.Missed) > 0 {
		last := attempt.Missed[len(attempt.Missed)-1]
		hint = fmt.Sprintf("%s found nothing; if the cluster has that, list it with --installed, and otherwise %s", last, hint)
	}
	found := c.Finding(rules.ChartRender, message, hint)
	for _, match := range templatePosition.FindAllStringSubmatch(err.Error(), -1) {
		if template, known := c.templates[match[1]]; known {
			line, _ := strconv.Atoi(match[2])
			found = template.file.findingAt(line, rules.ChartRender, message, hint)
		}
	}
	return found.Because(templateName.ReplaceAllString(OneLine(err), ""))
}

// IsRefusal reports whether a render failed because a template called fail or required.
func IsRefusal(err error) bool {
	return strings.HasPrefix(err.Error(), "execution error at")
}

// IsPastLimit reports whether a render was stopped for the time, memory or output that it took.
func IsPastLimit(err error) bool {
	_, isLimit := errors.AsType[*sandbox.LimitError](err)
	return isLimit
}

// OneLine returns the text of one of Helm's errors, which may have several.
// It leaves out the middle of a long one, such as the thousand calls of a recursive include.
func OneLine(err error) string {
	const keptBytes = 700
	text := strings.Join(strings.Fields(err.Error()), " ")
	if len(text) <= 3*keptBytes {
		return text
	}
	// Whole words, so that no secret is cut into a piece that could not be recognised.
	start := text[:strings.LastIndexByte(text[:keptBytes], ' ')+1]
	_, end, _ := strings.Cut(text[len(text)-keptBytes:], " ")
	return start + "... " + end
}
