// Package secret keeps values out of reports.
//
// Which values are secret is a matter of marks on objects: see manifest.Mark. This package has what works on text: the
// stand-in for a value, the parts of a text that are not public, their masking, and a last search of the whole report.
package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// Words returns the runs of letters and digits in a text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isInWord(r) })
}

// Scramble returns a text of the same form in which every word is another. A template does the same with it as a rule.
func Scramble(text string) string {
	scrambled := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
			return 'a' + (r-'a'+1)%26
		case 'A' <= r && r <= 'Z':
			return 'A' + (r-'A'+1)%26
		case '0' <= r && r <= '9':
			// Never 0, which would make a number octal.
			return '1' + (r-'0')%9
		case isInWord(r):
			return 'x'
		}
		return r
	}, text)
	if scrambled == text && strings.TrimSpace(text) != "" {
		return text + "x"
	}
	return scrambled
}

// Spans returns the stretches of a text whose words are not public. A space or a public word ends one.
func Spans(text string, isPublic func(word string) bool) (spans []string) {
	for field := range strings.FieldsSeq(text) {
		start, end, at := -1, 0, 0
		for _, word := range Words(field) {
			at += strings.Index(field[at:], word)
			switch public := isPublic(word); {
			case !public && start < 0:
				start, end = at, at+len(word)
			case !public:
				end = at + len(word)
			case start >= 0:
				spans = append(spans, field[start:end])
				start = -1
			}
			at += len(word)
		}
		if start >= 0 {
			spans = append(spans, field[start:end])
		}
	}
	return spans
}

// WordsIn returns the test of whether some texts have a word.
func WordsIn(texts ...string) func(word string) bool {
	words := map[string]bool{}
	for _, text := range texts {
		for _, word := range Words(text) {
			words[word] = true
		}
	}
	return func(word string) bool { return words[word] }
}

// Has reports whether a text has a part, other than within a longer word.
func Has(text, part string) bool {
	return part != "" && indexApart(text, part) >= 0
}

func indexApart(text, part string) int {
	for from := 0; ; from++ {
		distance := strings.Index(text[from:], part)
		if distance < 0 {
			return -1
		}
		from += distance
		if isApart(text, from, from+len(part)) {
			return from
		}
	}
}

// isApart reports whether a stretch of a text neither starts nor ends in the middle of a word.
func isApart(text string, start, end int) bool {
	splitsWord := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at:])
		return isInWord(before) && isInWord(after)
	}
	return !splitsWord(start) && !splitsWord(end)
}

// HideAll masks some spans of a text wherever they stand apart, however short they are.
func HideAll(text string, spans []string) string {
	isHidden := WordsIn(spans...)
	var out strings.Builder
	for _, span := range Spans(text, func(word string) bool { return !isHidden(word) }) {
		at := indexApart(text, span)
		out.WriteString(text[:at] + Mask)
		text = text[at+len(span):]
	}
	return TextsOf(Mask).Hide(out.String() + text)
}
