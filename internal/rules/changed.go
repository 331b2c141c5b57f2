package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/markers/options"
)

// upgradeRules are the rules of other commands than diff that need an old version.
var upgradeRules = []string{"crd-deleted", "crd-not-upgraded", "data-deleted", "chart-not-upgraded"}

// IsAboutChange reports whether a rule judges a change, so that its findings are gone once the change is merged.
func IsAboutChange(name string) bool {
	rule, _ := Named(name)
	return rule.Command == "diff" || slices.Contains(upgradeRules, name)
}

// SchemaChange is what a finding says about a field of a CRD's objects.
type SchemaChange struct {
	// Field is written as messages print it, such as spec.hours[]. It is "" for the object itself.
	Field string
	// Facts say what changed, and not where.
	Facts string
}

// schemaCause is a version, a field with its escapes, and the facts. It is part of keys, so it is fixed.
var schemaCause = regexp.MustCompile(`(?s)^\S+ ((?:\\.|[^ \\])*) ?(.*)$`)

// SchemaChangeOf reads the cause of a finding about a changed schema, and returns false for any other finding.
func SchemaChangeOf(f finding.Finding) (SchemaChange, bool) {
	if !strings.Contains(f.Field, "].schema.openAPIV3Schema") || !IsAboutChange(f.Rule) {
		return SchemaChange{}, false
	}
	parts := schemaCause.FindStringSubmatch(f.Cause)
	if parts == nil {
		return SchemaChange{}, false
	}
	change := SchemaChange{Field: parts[1], Facts: parts[2]}
	if name := namedChild(f, change.Facts); name != "" {
		child := options.Path{{Name: name}}
		change.Field = strings.TrimPrefix(change.Field+"."+child.String(), ".")
	}
	return change, true
}

var (
	requiredItem    = regexp.MustCompile(`\.required\[\d+\]$`)
	propertyDefault = regexp.MustCompile(`\.properties(?:\.([^.\[]+)|\["([^"]+)"\])\.default$`)
)

// namedChild returns the field that a message names where the cause has its parent, or "".
// What leaving a field out does is a change to the parent: that it is refused, or that it gets a default.
func namedChild(f finding.Finding, facts string) string {
	if requiredItem.MatchString(f.Path) {
		return facts
	}
	parts := propertyDefault.FindStringSubmatch(f.Path)
	if parts == nil || f.Rule != DefaultChanged.Name {
		return ""
	}
	return cmp.Or(parts[1], parts[2])
}
