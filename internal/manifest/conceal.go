package manifest

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/secret"
)

// Conceal takes the object's secrets out of a finding about a path. Those that ignore entries still have to match, it
// leaves for the report to mask.
func (o *Object) Conceal(found *finding.Finding, path Path) {
	secrets := o.secretsNear(path)
	if len(secrets) == 0 {
		return
	}
	texts := secret.TextsOf(secrets...)
	found.Message = texts.Hide(found.Message)
	found.Hint = texts.Hide(found.Hint)
	found.Secrets = append(found.Secrets, secrets...)
}

// secretsNear returns what a message about a path may quote.
func (o *Object) secretsNear(path Path) []string {
	// Shorter values are too often ordinary words to be looked for far from their own fields.
	const minLength = 8
	secrets := o.secretKeys(path)
	value, _ := path.Get(o.Value)
	own, _ := value.(string)
	for _, mark := range o.Marks {
		if mark.Kind != Secret {
			continue
		}
		isNear := slices.ContainsFunc([]Path{path, Keys("metadata", "name"), Keys("metadata", "namespace")}, mark.touches)
		for _, text := range mark.texts(o.Value) {
			if isNear || len(text) >= minLength && !strings.Contains(own, text) {
				secrets = append(secrets, text)
			}
		}
	}
	return secrets
}

// conceal is Conceal for a finding that stands in the object's own document, and so has an excerpt of that.
func (o *Object) conceal(found *finding.Finding, path Path) {
	o.Conceal(found, path)
	excerpt := found.Excerpt
	// In flow style, any part of the document may be on the same line.
	sharesLine := strings.ContainsAny(excerpt.Before+excerpt.After, "{[") && o.Document.mayHoldSecret() && o.holdsSecretPlace()
	isRendered := slices.Contains(o.Document.SecretLines, found.Line-o.Document.line)
	if !mayBeSecret(o.Value) && !o.isInSecretPlace(path) && !sharesLine && !isRendered && !o.IsOutside() {
		return
	}
	found.Excerpt = finding.Excerpt{}
	entry, _ := o.Find(path)
	if entry.Key != nil && !o.hasSecretKey(path) {
		indent := strings.Repeat(" ", utf8.RuneCountInString(excerpt.Before))
		found.Excerpt = finding.Excerpt{Before: indent, Marked: excerpt.Marked, After: ": ..."}
	}
}

// holdsSecretPlace reports whether the object, or another of its document, has a part that is secret by what it is.
func (o *Object) holdsSecretPlace() bool {
	return len(o.Root) > 0 || slices.ContainsFunc(Path{}.Descendants(o.Value), o.isInSecretPlace)
}

// IsOutside reports whether a link brings the object's file from outside the repository.
func (o *Object) IsOutside() bool {
	return o.Document != nil && o.Document.File.Outside
}
