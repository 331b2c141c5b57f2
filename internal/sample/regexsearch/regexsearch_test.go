package regexsearch_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/sample/regexsearch"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestAgreesWithTryingEveryShortString(t *testing.T) {
	texts := []string{""}
	for i := 0; len([]rune(texts[i])) < 4; i++ {
		for _, letter := range "abA-\n" {
			texts = append(texts, texts[i]+string(letter))
		}
	}
	testkit.Seeds(t, 1000, func(t *testing.T, r *testkit.Random) {
		pattern := func() (text string) {
			for range 1 + r.IntN(4) {
				text += testkit.Pick(r, "^", "$", "a", "b*", "[ab]+", "(a|b-)", ".", "[^a]", `\b`, "(?i:a)", "a{2}", "(?m:$)", "-?")
			}
			return text
		}
		query := regexsearch.Query{Match: []string{pattern()}, Avoid: pattern(), MinLength: r.IntN(3), MaxLength: 4}
		match, avoid := regexp.MustCompile(query.Match[0]), regexp.MustCompile(query.Avoid)
		fits := func(text string) bool {
			length := len([]rune(text))
			return length >= query.MinLength && length <= query.MaxLength && match.MatchString(text) && !avoid.MatchString(text)
		}
		if text, verdict := regexsearch.Find(query); verdict == regexsearch.Found {
			assert.True(t, fits(text), "%+v gave %q", query, text)
		} else {
			assert.Equal(t, regexsearch.None, verdict)
			assert.False(t, slices.ContainsFunc(texts, fits), "%+v", query)
		}
	})
}
