package manifest

import (
	"regexp"
	"slices"
)

// placeholder is a variable of envsubst, Flux or clusterctl, as in ${NAME:=default}, or of kustomize, as in $(NAME).
const placeholder = `\$\{ *[A-Za-z_][^}\n]*\}|\$\([A-Za-z_][\w.]*\)`

var (
	anyPlaceholder  = regexp.MustCompile(placeholder)
	placeholderLine = regexp.MustCompile(`(?m)^ *(` + placeholder + `) *$`)
)

// HasPlaceholder reports whether text holds a variable that a tool fills in before the apply.
func HasPlaceholder(text string) bool {
	return anyPlaceholder.MatchString(text)
}

// Placeholders returns the paths of the strings that hold one.
func (o *Object) Placeholders() []Path {
	if o.Origin == nil && !HasPlaceholder(o.Document.Text) {
		return nil
	}
	return slices.DeleteFunc(Path{}.Descendants(o.Value), func(path Path) bool {
		value, _ := path.Get(o.Value)
		text, _ := value.(string)
		return !HasPlaceholder(text)
	})
}

// IsFromPlaceholder reports whether the document would parse once its placeholders were filled in.
func (e *Error) IsFromPlaceholder() bool {
	if e.PastLimit || !HasPlaceholder(e.Document.Text) {
		return false
	}
	filled := anyPlaceholder.ReplaceAllString(placeholderLine.ReplaceAllString(e.Document.Text, ""), "0")
	_, err := e.Document.WithText(filled).Decode()
	return err == nil
}
