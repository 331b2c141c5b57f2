package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
)

// Amend names each variable in place of its value, which may come from a Secret.
func (o *origin) Amend(found finding.Finding, path manifest.Path) finding.Finding {
	before, _ := path.Get(o.built)
	text, _ := before.(string)
	if o.variables != nil && strings.Contains(text, "${") && found.About == finding.AboutType {
		found.Hint = "the type is that of the text after substitution. " + quoteHint
	}
	// The longest go first, because one value may be part of another.
	names := slices.SortedFunc(maps.Keys(o.variables), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(o.variables[b]), len(o.variables[a])), cmp.Compare(a, b))
	})
	for _, name := range names {
		value := strings.Trim(o.variables[name], `"' `)
		pattern := regexp.QuoteMeta(strings.ToValidUTF8(value, ""))
		switch {
		case len(value) >= distinctLength:
		case pattern != "" && strings.Contains(fmt.Sprint(before), "${"+name):
			pattern = boundary(value[0]) + pattern + boundary(value[len(value)-1])
		default:
			continue
		}
		shown := regexp.MustCompile(pattern)
		found.Message = shown.ReplaceAllLiteralString(found.Message, "${"+name+"}")
		found.Hint = shown.ReplaceAllLiteralString(found.Hint, "${"+name+"}")
	}
	return found
}

// distinctLength is that from which a value is unlikely to be in a message by chance.
const distinctLength = 8

// boundary returns the pattern that keeps a value which ends in a character from matching within a longer word.
func boundary(end byte) string {
	if worker.VariableName.MatchString("_" + string(rune(end))) {
		return `\b`
	}
	return ""
}
