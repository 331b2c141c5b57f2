package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/suggest"
)

// flag is one of Helm's, with its argument.
type flag struct {
	name, argument string
}

func (f flag) String() string {
	return f.name + " " + suggest.Argument(f.argument)
}

// flagsBetween returns those that turn some values into others. key is the path of both, as a flag has it.
func flagsBetween(key string, old, updated any) (flags []flag) {
	const mostForOneList = 3
	if reflect.DeepEqual(old, updated) {
		return nil
	}
	if formOf(updated) != mapForm {
		updated = withoutPasswords(key, updated)
	}
	switch updated := updated.(type) {
	case map[string]any:
		entries, _ := old.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(updated)) {
			own := strings.TrimPrefix(key+"."+escapeKey.Replace(name), ".")
			flags = append(flags, flagsBetween(own, entries[name], updated[name])...)
		}
		if len(updated) > 0 {
			return flags
		}
	case []any:
		// A list takes the place of the chart's own, whole.
		for i, item := range updated {
			flags = append(flags, flagsBetween(fmt.Sprintf("%s[%d]", key, i), nil, item)...)
		}
		if len(flags) > 0 && len(flags) <= mostForOneList {
			return flags
		}
	case string:
		if plainText.MatchString(updated) && !typedText.MatchString(updated) {
			return []flag{{"--set", key + "=" + updated}}
		}
	case bool, int64:
		return []flag{{"--set", fmt.Sprint(key, "=", updated)}}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(updated) // It is made of what JSON has.
	return []flag{{"--set-json", key + "=" + strings.TrimSpace(text.String())}}
}

// withoutPasswords replaces those that an example, a preset or a default list would bring into a report.
func withoutPasswords(key string, value any) any {
	switch typed := value.(type) {
	case string:
		if passwordKey.MatchString(key) && typed != "" {
			return word
		}
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = withoutPasswords(key, item)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for name, entry := range typed {
			entries[name] = withoutPasswords(name, entry)
		}
		return entries
	}
	return value
}

var (
	passwordKey = regexp.MustCompile(`(?i)(?:pass|password|passwd|token|secret|(?:secret|access|api|private)_?key|credentials?)$`)
	escapeKey   = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)
	plainText   = regexp.MustCompile(`^[\w ./:@=*-]+$`)
	// typedText is what --set would take for something else than a string.
	typedText = regexp.MustCompile(`(?i)^(?:true|false|null|-?\d+)$`)
)

// variantOf reads the flags back as Helm does, so that what is tried is what a user pastes.
func variantOf(all choices, flags []flag) (variant helm.Variant, err error) {
	var given helm.ValueFlags
	for _, f := range flags {
		if f.name == "--set" {
			given.Values = append(given.Values, f.argument)
		} else {
			given.JSONValues = append(given.JSONValues, f.argument)
		}
	}
	values, err := helm.MergeValues(given)
	variant.Values = values.Given
	for _, c := range all {
		switch {
		case c.release != "":
			variant.Release = c.release
		case c.api != "":
			variant.APIs = append(variant.APIs, c.api)
		case c.lookup != nil:
			variant.Found = append(variant.Found, *c.lookup)
		}
	}
	return variant, err
}
