package rules

import (
	"fmt"
	"regexp"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var startsAsDate = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?(?:$|[Tt ]+\d)`)

// RewrittenDates reports the unquoted dates of an object, which a tool built on kustomize reads as times and writes anew.
// In a CRD they are examples and defaults, whose form does not matter.
func RewrittenDates(object *manifest.Object, tool string) (findings []finding.Finding) {
	if object.IsCRD() {
		return nil
	}
	for _, path := range object.StringsWhere(startsAsDate.MatchString) {
		written, isUnquoted := object.Unquoted(path)
		var read any
		if !isUnquoted || object.IsSecret(path) || yaml.Unmarshal([]byte(written), &read) != nil {
			continue
		}
		moment, isTime := read.(time.Time)
		if stored := moment.Format(time.RFC3339Nano); isTime && stored != written {
			message := fmt.Sprintf("%s reads the unquoted %s as a time, and sends it as %s", tool, written, stored)
			findings = append(findings, object.Finding(retypedRule, path, message, fmt.Sprintf("quote it: %q", written)).Because("date"))
		}
	}
	return findings
}
