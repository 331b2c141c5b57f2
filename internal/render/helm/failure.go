package helm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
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

// OneLine returns the text of one of Helm's errors, which may have several.
func OneLine(err error) string {
	return strings.Join(strings.Fields(err.Error()), " ")
}
