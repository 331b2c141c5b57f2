package manifest

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cozystack/crdgate/internal/finding"
)

// InSecretData reports whether the path leads into the data of a Secret. root is the object that it starts from.
func (p Path) InSecretData(root any) bool {
	object, _ := root.(map[string]any)
	return object["kind"] == "Secret" && len(p) > 0 && (p[0].Key == "data" || p[0].Key == "stringData")
}

var secretKind = regexp.MustCompile(`(?m)(?:^(?:- |  )?|[{,]\s*|^\s+")"?kind"?\s*:\s*["']?Secret\b`)

// mayHoldSecret goes by the text, so that it can tell of a List, and of a document that does not parse.
func (d *Document) mayHoldSecret() bool {
	return strings.Contains(d.Text, "Secret") && secretKind.MatchString(d.Text)
}

// keyOnly blanks out all of an excerpt but the marked key.
func keyOnly(excerpt finding.Excerpt) finding.Excerpt {
	indent := strings.Repeat(" ", utf8.RuneCountInString(excerpt.Before))
	return finding.Excerpt{Before: indent, Marked: excerpt.Marked, After: ": ..."}
}

// withoutSecrets returns as much of the excerpt of a finding at a path as cannot show a Secret's data.
func (o *Object) withoutSecrets(excerpt finding.Excerpt, path Path) finding.Excerpt {
	sharesLine := len(o.Root) > 0 && strings.Contains(excerpt.Before+excerpt.After, "{") && o.Document.mayHoldSecret()
	if o.Kind() != "Secret" && !sharesLine {
		return excerpt
	}
	if entry, _ := o.Find(path); entry.Key == nil {
		return finding.Excerpt{}
	}
	return keyOnly(excerpt)
}
