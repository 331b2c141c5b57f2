package rules

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// errorCause returns what tells an error of the server from others at its field, for a finding's key.
func (p *pass) errorCause(err serverError) string {
	facts := []string{string(err.Type), err.Origin}
	if err.path.InSecretData(p.value) {
		return strings.Join(facts, " ")
	}
	value, _ := err.BadValue.(string)
	// An error about one label, say, has the whole map as its field, and names the label only by its value.
	switch p.get(err.path).(type) {
	case map[string]any, []any:
		facts = append(facts, value)
	}
	// Several checks share these types, and where they give no origin, only the detail says which one failed.
	switch err.Type {
	case field.ErrorTypeInvalid, field.ErrorTypeForbidden, field.ErrorTypeRequired:
		if err.Origin == "" {
			detail, _, _ := strings.Cut(err.Detail, "\n")
			facts = append(facts, withoutPlaces(strings.ReplaceAll(detail, strconv.Quote(value), "")))
		}
	}
	return strings.Join(facts, " ")
}

// places are the parts of a server's message that change when something else is edited.
var places = regexp.MustCompile(strings.Join([]string{
	`^\S* in body `, // the field's own path
	`spec\.(validation|versions\[\d+\]\.schema)`, // a schema, which the server hoists if all versions share it
	`\[\d+\]`,         // a list index
	`<input>:\d+:\d+`, // a position in a CEL expression
	volatileTypeName.String(),
}, "|"))

func withoutPlaces(message string) string {
	return places.ReplaceAllString(message, "")
}
