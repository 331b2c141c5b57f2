package finding

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Key is the one meaning of "the same finding". It holds no file, line, list index or wording, so it
// outlives edits, renames and upgrades. Two copies of one object with one mistake share a key.
type Key struct {
	Rule string
	// Unit is what the object is deployed with, or "" for plain files.
	Unit string
	// Subject is the object's kind, group, namespace and name.
	Subject string
	// Field is the path, with each list item named by what it is and not by where it stands.
	Field string
	// Cause tells apart the findings of one rule at one field.
	Cause string
}

// Key returns what identifies the finding.
func (f Finding) Key() Key {
	return Key{Rule: f.Rule, Unit: f.Unit, Subject: f.Subject, Field: f.Field, Cause: f.Cause}
}

// String is the key as reports print it: the rule, and a digest of the rest. Users store it, so it must not change.
func (k Key) String() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", k.Unit, k.Subject, k.Field, k.Cause))
	return fmt.Sprintf("%s:%x", k.Rule, digest[:8])
}

// Without returns the findings whose key none of the known ones has.
func Without(findings, known []Finding) []Finding {
	keys := make(map[Key]bool, len(known))
	for _, f := range known {
		keys[f.Key()] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return keys[f.Key()] })
}

// WithoutExplained leaves out each finding that one of the errors among them already tells of.
func WithoutExplained(findings []Finding) []Finding {
	isError := map[Key]bool{}
	for _, f := range findings {
		isError[f.Key()] = isError[f.Key()] || f.Severity == Error
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.ContainsFunc(f.Unless, func(key Key) bool { return isError[key] })
	})
}
