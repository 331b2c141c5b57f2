package manifest

import (
	"slices"
	"strings"
)

// ApplicationSchema is where the definition of a Cozystack application has its schema, as a string of JSON.
var ApplicationSchema = Keys("spec", "application", "openAPISchema")

// The second is the name that the kind had before.
var applicationKinds = []string{"ApplicationDefinition", "CozystackResourceDefinition"}

// IsApplication reports whether the object defines an application, whose objects Cozystack's own server serves.
func (o *Object) IsApplication() bool {
	return slices.Contains(applicationKinds, o.Kind()) && o.GVK().Group == "cozystack.io"
}

// MentionsApplication is a quick test that is true for all text that defines one.
func MentionsApplication(text string) bool {
	return slices.ContainsFunc(applicationKinds, func(kind string) bool { return strings.Contains(text, kind) })
}

// LooksLikeApplication tells, of text that does not parse, a definition from a file that only refers to one.
func LooksLikeApplication(text string) bool {
	return slices.ContainsFunc(applicationKinds, func(kind string) bool { return precedes(topLevelKind, kind, text) })
}
