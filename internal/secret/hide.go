package secret

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Mask stands in a report where a value would.
const Mask = "[secret]"

const (
	// wordLength is that below which a value is in most messages by chance, and distinctLength that from which it is in none.
	wordLength     = 4
	distinctLength = 8
)

// Texts are secret values, ready to be looked for. The zero value has none.
type Texts struct {
	// byStart holds each way of writing them, in lower case, under its first bytes.
	byStart map[string][]string
	// sparesWords is set for a search of mostly public text. There, a piece of a value counts only if it is no common word.
	sparesWords bool
}

// TextsOf prepares some values.
func TextsOf(values ...string) Texts {
	return textsOf(values, false)
}

func textsOf(values []string, sparesWords bool) Texts {
	t := Texts{byStart: map[string][]string{}, sparesWords: sparesWords}
	forms := map[string]bool{}
	for _, value := range values {
		quoted := strconv.Quote(value)
		forms[value] = true
		forms[quoted[1:len(quoted)-1]] = true
		forms[strings.Join(strings.Fields(value), " ")] = true
		// These last through any escaping of what stands between them.
		for _, word := range Words(value) {
			forms[word] = forms[word] || t.countsAlone(word)
		}
	}
	for form, counts := range forms {
		if counts && strings.TrimSpace(form) != "" {
			start := lower(form[:min(len(form), wordLength)])
			t.byStart[start] = append(t.byStart[start], lower(form))
		}
	}
	return t
}

// countsAlone reports whether a word of a value is masked without the rest.
func (t Texts) countsAlone(word string) bool {
	isFieldName := word == "stringData" // It is in the text of a patch for a Secret.
	isSpared := isFieldName || t.sparesWords && IsTerm(word)
	return !isSpared && isDistinctive(word, wordLength)
}

// term matches words in camel case, API versions, and the usual names with a digit.
var term = regexp.MustCompile(`^(?:[A-Za-z][a-z]+(?:[A-Z][a-z]+)*(?:[A-Z][a-z]+|[A-Z]{2,3})|v\d+(?:alpha|beta)\d+|` +
	`(?i:http|dns|ipv|oauth|utf|base|sha|tls|amd|arm|x)\d{1,3})$`)

// IsTerm reports whether a text that mixes cases or digits looks like one that manifests are full of.
func IsTerm(text string) bool {
	return term.MatchString(text)
}

// isDistinctive reports whether a text is unlikely to be a word or a name that is also public.
func isDistinctive(text string, minLength int) bool {
	classes := 0
	for _, isInClass := range []func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit} {
		// A first capital says nothing.
		if len(text) >= minLength && strings.ContainsFunc(text[1:], isInClass) {
			classes++
		}
	}
	return classes > 1
}

// Hide returns a text with each value in it masked, whatever its case.
func (t Texts) Hide(text string) string {
	if len(t.byStart) == 0 {
		return text
	}
	// A password may start or end with these, and a sentence does not set them next to a word.
	const symbols = "!#$%&*+^~?="
	lowered := lower(text)
	var out []byte
	for at := 0; at < len(text); {
		length := t.matchAt(text, lowered, at)
		if strings.HasPrefix(text[at:], Mask) {
			length = len(Mask)
		}
		if length == 0 {
			out = append(out, text[at])
			at++
			continue
		}
		if out = bytes.TrimRight(out, symbols[:len(symbols)-1]); !bytes.HasSuffix(out, []byte(Mask)) {
			out = append(out, Mask...)
		}
		at = len(text) - len(strings.TrimLeft(text[at+length:], symbols))
	}
	return string(out)
}

// matchAt returns the length of the longest value that starts at an offset, or 0.
func (t Texts) matchAt(text, lowered string, at int) (longest int) {
	rest := lowered[at:]
	for start := 1; start <= min(wordLength, len(rest)); start++ {
		for _, form := range t.byStart[rest[:start]] {
			length := 0
			for length < min(len(form), len(rest)) && form[length] == rest[length] {
				length++
			}
			isPiece := length >= distinctLength && isCutOff(rest[length:]) &&
				(!t.sparesWords || isDistinctive(text[at:at+length], distinctLength))
			if isPiece || length == len(form) && isMeant(lowered, at, at+length) {
				longest = max(longest, length)
			}
		}
	}
	return longest
}

// isMeant reports whether a stretch of a text that equals a value is that value, and no accident.
func isMeant(text string, start, end int) bool {
	switch {
	case end-start >= distinctLength:
		return true
	case !isApart(text, start, end):
		return false
	case end-start >= wordLength || end-start == len(text):
		return true
	}
	// It is quoted, or a part of a name or a path.
	before, after := text[max(start-1, 0):start], text[end:min(end+1, len(text))]
	isNumber := unicode.IsDigit(rune(text[start]))
	return strings.ContainsAny(before+after, `"'/`) || before == "-" || !isNumber && strings.ContainsAny(before, ".[")
}

// isCutOff reports whether what follows a piece of a value shows that a message or a template has shortened it.
func isCutOff(after string) bool {
	return after == "" || after[0] == '"' || after[0] == '\'' || strings.HasPrefix(after, "...")
}

// lower changes only ASCII, so that offsets in its result hold for its input.
func lower(text string) string {
	lowered := []byte(text)
	for i, b := range lowered {
		if 'A' <= b && b <= 'Z' {
			lowered[i] = b + 'a' - 'A'
		}
	}
	return string(lowered)
}
