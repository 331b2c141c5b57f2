package manifest

import (
	"slices"
	"unicode/utf8"
)

// runeIndex turns columns into offsets and back without walking a line, which in minified JSON is the whole file.
// It lists the characters that take more than one byte.
type runeIndex []wideRune

// wideRune has the size of the text up to and with one such character.
type wideRune struct {
	bytes, runes int
}

func indexRunes(text string) (index runeIndex) {
	runes := 0
	for offset, r := range text {
		runes++
		if r < utf8.RuneSelf {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[offset:])
		index = append(index, wideRune{bytes: offset + size, runes: runes})
	}
	return index
}

// runesIn counts the characters before an offset.
func (index runeIndex) runesIn(bytes int) int {
	last := index.lastWithin(bytes, func(each wideRune) int { return each.bytes })
	return last.runes + bytes - last.bytes
}

// bytesOf returns the offset after so many characters.
func (index runeIndex) bytesOf(runes int) int {
	last := index.lastWithin(runes, func(each wideRune) int { return each.runes })
	return last.bytes + runes - last.runes
}

func (index runeIndex) lastWithin(limit int, measure func(wideRune) int) wideRune {
	count, _ := slices.BinarySearchFunc(index, limit+1, func(each wideRune, bound int) int { return measure(each) - bound })
	if count == 0 {
		return wideRune{}
	}
	return index[count-1]
}
