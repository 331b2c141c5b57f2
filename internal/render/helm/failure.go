package helm

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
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
	if stopped, isLimit := errors.AsType[*sandbox.LimitError](err); isLimit {
		const hint = "look for a huge file, or for archives or links that hold each other"
		found := chartFile{place: place}.finding(rules.RenderLimit, "the loading of the chart was stopped: "+stopped.Error(), hint)
		return found.Because("load", string(stopped.Limit))
	}
	message := "Helm cannot load the chart: " + err.Error()
	return chartFile{place: place}.finding(rules.ChartRender, message, "correct what the message names").Because("load")
}

// Failure reports an error of Resolve.
func (c *Chart) Failure(err error) finding.Finding {
	stopped, isLimit := errors.AsType[*sandbox.LimitError](err)
	if !isLimit {
		found := c.Finding(rules.ChartRender, "Helm cannot render the chart: "+OneLine(err), renderHint)
		if hidden, isConcealed := errors.AsType[*concealedError](err); isConcealed {
			err = hidden.original // A key is a digest, and must not change with what is shown.
		}
		return found.Because(templateName.ReplaceAllString(OneLine(err), ""))
	}
	problem := stopped.Error()
	if stopped.Limit == sandbox.Depth {
		problem = "its templates call themselves without end, or print a map that contains itself"
	}
	const hint = "look for a loop or a recursion without end: in a template, a value that tpl runs, the schema or the dependencies"
	message := fmt.Sprintf("the render of chart %s was stopped: %s", c.Name(), problem)
	return c.Finding(rules.RenderLimit, message, hint).Because(string(stopped.Limit))
}

const renderHint = "correct the chart, or give it the values that it needs with -f or --set"

// Failure places an error of Render at the innermost template line that it names.
func (r *Resolved) Failure(err error, attempt *Rendering) finding.Finding {
	found := r.Chart.Failure(err)
	if sandbox.IsPastLimit(err) {
		return found
	}
	if len(attempt.Missed) > 0 {
		last := attempt.Missed[len(attempt.Missed)-1]
		found.Hint = fmt.Sprintf("%s found nothing; if the cluster has that, list it with --installed, and otherwise %s",
			last, renderHint)
	}
	for _, match := range templatePosition.FindAllStringSubmatch(err.Error(), -1) {
		if template, known := r.templates[match[1]]; known {
			line, _ := strconv.Atoi(match[2])
			found = template.file.findingAt(line, rules.ChartRender, found.Message, found.Hint).Because(found.Cause)
		}
	}
	return found
}

// IsRefusal reports whether a render failed because a template called fail or required.
func IsRefusal(err error) bool {
	return strings.HasPrefix(err.Error(), "execution error at")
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
