package manifest

import (
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// CRDKind is the kind of a CRD.
const CRDKind = "CustomResourceDefinition"

// IsCRD reports whether the object is meant as a CRD, even with a mistake in its kind or apiVersion.
func (o *Object) IsCRD() bool {
	if o.Kind() == CRDKind {
		return true
	}
	return o.GVK().Group == apiextensionsv1.GroupName && o.Value["spec"] != nil
}

// MentionsCRD is a quick test that is true for all text that holds a CRD.
func MentionsCRD(text string) bool {
	return strings.Contains(text, CRDKind) || strings.Contains(text, apiextensionsv1.GroupName)
}

// Each pattern ends where the word that it is searched by begins.
var (
	topLevelKind = regexp.MustCompile(`\n["']?kind["']?[\s\x{a0}]*:?[\s\x{a0}]*["']?$`)
	topLevelAPI  = regexp.MustCompile(`\n["']?apiVersion["']?\s*:?\s*["']?$`)
	nestedKind   = regexp.MustCompile(`kind["']?\s*:\s*["']?$`)
	jsonAPI      = regexp.MustCompile(`"apiVersion"\s*:\s*"$`)
)

// LooksLikeCRD tells, of text that does not parse, a CRD from a file that only refers to one.
func LooksLikeCRD(text string) bool {
	const group = apiextensionsv1.GroupName + "/"
	if precedes(topLevelKind, CRDKind, text) || precedes(topLevelAPI, group, text) {
		return true
	}
	if !precedes(nestedKind, CRDKind, text) {
		return false
	}
	return strings.Contains(text, "openAPIV3Schema") || strings.Contains(text, "plural") || precedes(jsonAPI, group, text)
}

// precedes looks only just before each use of a word, because a pattern is slow over a very large file.
func precedes(pattern *regexp.Regexp, word, text string) bool {
	const reach = 64
	for start := 0; ; start += len(word) {
		distance := strings.Index(text[start:], word)
		if distance < 0 {
			return false
		}
		start += distance
		before := text[max(start-reach, 0):start]
		if start <= reach {
			before = "\n" + before
		}
		if pattern.MatchString(before) {
			return true
		}
	}
}

// SchemaPath returns the path of a version's schema in a CRD.
func SchemaPath(version int) Path {
	return VersionPath(version).Key("schema", "openAPIV3Schema")
}

// VersionPath returns the path of a version in a CRD.
func VersionPath(version int) Path {
	return Keys("spec", "versions").Index(version)
}
