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

var (
	secretKind = regexp.MustCompile(`(?m)(?:^[- \t\x{a0}]{0,4}|[{,]\s*|^\s+")["']?kind["']?\s*:?[\s\x{a0}]*["']?Secret(?:List)?\b`)
	dataKey    = regexp.MustCompile(`(?m)(?:^|[{,])\s*"?(?:data|stringData)"?\s*:`)
)

// MayHoldSecret goes by the text, so that it can tell of a List, a template, and a document that does not parse.
func MayHoldSecret(text string) bool {
	return strings.Contains(text, "Secret") && secretKind.MatchString(text)
}

// mayBeInSecret is also true of a part of one: kubectl prints the data before the kind, and a key's own dashes end a document.
func (d *Document) mayBeInSecret() bool {
	const reach = 64 << 10
	if MayHoldSecret(d.Text) {
		return true
	}
	if kindKey.MatchString(d.Text) && strings.Count(d.Text, "apiVersion") <= strings.Count(d.Text, "kind") {
		return false
	}
	end := min(d.Offset, len(d.File.Text))
	return dataKey.MatchString(d.Text) || MayHoldSecret(d.File.Text[max(end-reach, 0):end])
}

// plainProblem matches a parser's message that quotes nothing of the text.
var plainProblem = regexp.MustCompile(`^(?:[a-zA-Z ,;-]|'[-:,\]}]'|<document start>)*$`)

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
