package rules

import "slices"

// upgradeRules are the rules of other commands than diff that need an old version.
var upgradeRules = []string{"crd-deleted", "crd-not-upgraded", "data-deleted", "chart-not-upgraded"}

// IsAboutChange reports whether a rule judges a change, so that its findings are gone once the change is merged.
func IsAboutChange(name string) bool {
	rule, _ := Named(name)
	return rule.Command == "diff" || slices.Contains(upgradeRules, name)
}
