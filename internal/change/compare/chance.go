package compare

import (
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// draws are the values that one revision gives a field with two sets of random values.
type draws [2]any

// differsByChance reports whether two revisions differ only in the parts that each draws at random.
func differsByChance(before, after draws) bool {
	if isFixed(before) || isFixed(after) {
		return false
	}
	var texts [][]string
	for _, value := range slices.Concat(before[:], after[:]) {
		text, isText := value.(string)
		if !isText {
			return reflect.TypeOf(before[0]) == reflect.TypeOf(after[0]) && reflect.TypeOf(value).Kind() != reflect.Slice
		}
		texts = append(texts, token.FindAllString(pemBody.ReplaceAllString(text, "$1"), -1))
	}
	if !slices.ContainsFunc(texts, func(tokens []string) bool { return len(tokens) != len(texts[0]) }) {
		for i := range texts[0] {
			isDrawn := texts[0][i] != texts[1][i] || texts[2][i] != texts[3][i]
			if texts[0][i] != texts[2][i] && !isDrawn {
				return false
			}
		}
		return true
	}
	// Random punctuation has parted them otherwise.
	return keepsWords(texts[0], texts[1], texts[2]) && keepsWords(texts[2], texts[3], texts[0])
}

func isFixed(values draws) bool {
	return values[0] == nil || values[1] == nil || reflect.DeepEqual(values[0], values[1])
}

var (
	// token matches a long run of base64, a word, or any other character.
	token = regexp.MustCompile(`(?s)[A-Za-z0-9+/]{40,}=*|\w+|.`)
	// The body of a key or a certificate varies in length.
	pemBody = regexp.MustCompile(`(-----BEGIN [A-Z ]+-----)[^-]*`)
	word    = regexp.MustCompile(`^\w\w`)
)

// keepsWords reports whether each word that two draws of one revision share is in the other revision.
func keepsWords(first, second, other []string) bool {
	inSecond, inOther := sets.New(second...), sets.New(other...)
	isLost := func(each string) bool { return word.MatchString(each) && inSecond.Has(each) && !inOther.Has(each) }
	return !slices.ContainsFunc(first, isLost)
}
