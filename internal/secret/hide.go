package secret

import (
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// Mask stands in a report where a value would.
const Mask = "[secret]"

// HideIn takes the values out of all that a report prints of a result. Call it once nothing adds to the set any more.
func (s *Set) HideIn(result *finding.Result) {
	for i := range result.Findings {
		f := &result.Findings[i]
		for _, text := range []*string{&f.Message, &f.Hint, &f.Object, &f.Path, &f.Example, &f.ExampleUpdate} {
			*text = s.Hide(*text)
		}
		// A parser may quote any part of the file that it is about.
		if s.files[f.File] {
			f.Message = s.hidePieces(f.Message)
		}
		// Only a template's output can hold what was brought in.
		if s.files[f.File] || f.Rendered && s.showsIn(f.Excerpt.Before+f.Excerpt.Marked+f.Excerpt.After) {
			f.Excerpt = finding.Excerpt{}
		}
	}
	for i := range result.Notes {
		result.Notes[i].Message = s.Hide(result.Notes[i].Message)
	}
	for i := range result.Skipped {
		result.Skipped[i].Reason = s.Hide(result.Skipped[i].Reason)
	}
	for i := range result.Failures {
		result.Failures[i] = s.Hide(result.Failures[i])
	}
}

// Hide returns a text with each value in it masked, whatever its case.
func (s *Set) Hide(text string) string {
	s.settle()
	if len(s.forms) == 0 {
		return text
	}
	lowered := lower(text)
	var out strings.Builder
	for at := 0; at < len(text); {
		if length := s.matchAt(lowered, at); length > 0 {
			out.WriteString(Mask)
			at += length
		} else {
			out.WriteByte(text[at])
			at++
		}
	}
	return out.String()
}

// matchAt returns the length of the longest value that starts at an offset, or 0.
func (s *Set) matchAt(text string, at int) (longest int) {
	rest := text[at:]
	if len(rest) < minLength {
		return 0
	}
	for _, form := range s.forms[rest[:minLength]] {
		length := 0
		for length < min(len(form), len(rest)) && form[length] == rest[length] {
			length++
		}
		after := rest[length:]
		isWord := (at == 0 || !isWordByte(text[at-1])) && (after == "" || !isWordByte(after[0]))
		// A message or a template may have cut it short.
		isCut := after == "" || after[0] == '"' || after[0] == '\'' || strings.HasPrefix(after, "...")
		if length == len(form) && (isWord || length >= pieceLength) || length >= pieceLength && isCut {
			longest = max(longest, length)
		}
	}
	return longest
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || '0' <= b && b <= '9'
}

// showsIn is true even of a piece of a value, since an excerpt may be cut anywhere.
func (s *Set) showsIn(excerpt string) bool {
	lowered := lower(excerpt)
	for start := 0; start+pieceLength <= len(lowered); start++ {
		if s.pieces[lowered[start:start+pieceLength]] {
			return true
		}
	}
	return s.Hide(excerpt) != excerpt
}

// hidePieces masks each stretch of a text that is also in a value.
func (s *Set) hidePieces(text string) string {
	lowered := lower(text)
	var out strings.Builder
	hiddenTo := -1
	for at := range len(text) {
		if at+pieceLength <= len(text) && s.pieces[lowered[at:at+pieceLength]] {
			if at > hiddenTo {
				out.WriteString(Mask)
			}
			hiddenTo = at + pieceLength
		}
		if at >= hiddenTo {
			out.WriteByte(text[at])
		}
	}
	return out.String()
}
