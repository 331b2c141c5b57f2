package finding

import (
	"cmp"
	"maps"
	"slices"
)

// Rule is a kind of mistake. Its name is promised to users.
type Rule struct {
	Name string `json:"name"`
	// Severity is the usual one; Reason says when a finding has the other.
	Severity Severity `json:"severity"`
	// Command is the only command that reports it, if there is one.
	Command string `json:"command,omitempty"`
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
}

var catalogue = map[string]Rule{}

// Define adds a rule to the catalogue. Call it in a package-level variable beside the check.
func Define(rule Rule) Rule {
	if _, taken := catalogue[rule.Name]; taken {
		panic("rule defined twice: " + rule.Name)
	}
	catalogue[rule.Name] = rule
	return rule
}

// Rules returns the catalogue, sorted by name.
func Rules() []Rule {
	return slices.SortedFunc(maps.Values(catalogue), func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
}

// RuleNames returns the names in the catalogue, sorted.
func RuleNames() []string {
	return slices.Sorted(maps.Keys(catalogue))
}

// RuleNamed looks a rule up.
func RuleNamed(name string) (Rule, bool) {
	rule, found := catalogue[name]
	return rule, found
}

// InFile returns a finding about a file as a whole.
func (r Rule) InFile(file, message, hint string) Finding {
	return Finding{Rule: r.Name, Severity: r.Severity, File: file, Line: 1, Column: 1, Message: message, Hint: hint}
}
