package manifest

import (
	"regexp"
	"slices"
	"strings"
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
	return o.StringsWhere(func(text string) bool { return strings.Contains(text, "$") && HasPlaceholder(text) })
}

// StringsWhere returns the paths of the strings that pass a test.
func (o *Object) StringsWhere(isWanted func(text string) bool) (paths []Path) {
	var visit func(path Path, value any)
	visit = func(path Path, value any) {
		switch value := value.(type) {
		case string:
			if isWanted(value) {
				paths = append(paths, slices.Clone(path))
			}
		case []any:
			for i, item := range value {
				visit(append(path, Step{Index: i, IsIndex: true}), item)
			}
		case map[string]any:
			for key, item := range value {
				visit(append(path, Step{Key: key}), item)
			}
		}
	}
	visit(make(Path, 0, 64), o.Value)
	return paths
}

// IsFromPlaceholder reports whether the document would parse once its placeholders were filled in.
func (e *Error) IsFromPlaceholder() bool {
	if e.PastLimit || e.remedy != "" || !HasPlaceholder(e.Document.Text) {
		return false
	}
	filled := anyPlaceholder.ReplaceAllString(placeholderLine.ReplaceAllString(e.Document.Text, ""), "0")
	_, err := e.Document.WithText(filled).Decode()
	return err == nil
}

// action is a piece of code in a Go, Jinja or ERB template.
const action = `\{\{(?s:.*?)\}\}|\{%(?s:.*?)%\}|<%(?s:.*?)%>`

var (
	anyAction  = regexp.MustCompile(action)
	actionLine = regexp.MustCompile(`(?m)^[ \t]*(\{\{|\{%|<%).*$`)
)

// IsFromTemplate reports whether the document fails at a template's action, or would parse without its actions.
func (e *Error) IsFromTemplate() bool {
	text := e.Document.Text
	if e.PastLimit || !anyAction.MatchString(text) {
		return false
	}
	if _, line := e.faultyLine(); anyAction.MatchString(line) {
		return true
	}
	// Only Decode, since the branches of a condition may well repeat a key.
	_, err := e.Document.WithText(anyAction.ReplaceAllString(actionLine.ReplaceAllString(text, ""), "0")).Decode()
	return err == nil && e.remedy == ""
}
