package compare

import (
	"reflect"
	"strings"
)

// differsByChance reports whether an old value differs from a new one only where the twin of that, from another draw, does too.
func differsByChance(before, after, twin any) bool {
	if before == nil || after == nil || twin == nil || reflect.DeepEqual(after, twin) {
		return false
	}
	old, wasText := before.(string)
	updated, isText := after.(string)
	other, _ := twin.(string)
	if !wasText || !isText {
		_, isList := after.([]any) // One of another length.
		return !isList && reflect.TypeOf(before) == reflect.TypeOf(after)
	}
	oldLines, lines, otherLines := withoutPEM(old), withoutPEM(updated), withoutPEM(other)
	if len(oldLines) != len(lines) || len(otherLines) != len(lines) {
		return false
	}
	for i, line := range lines {
		start, end := fixedEnds(line, otherLines[i])
		isDrawn := line != otherLines[i] && strings.HasPrefix(oldLines[i], start) && strings.HasSuffix(oldLines[i], end)
		if line != oldLines[i] && !isDrawn {
			return false
		}
	}
	return true
}

// withoutPEM returns the lines of a text, less the bodies of keys and certificates, whose lengths vary.
func withoutPEM(text string) (lines []string) {
	isInside := false
	for line := range strings.Lines(text) {
		isInside = isInside && !strings.Contains(line, "-----END")
		if !isInside {
			lines = append(lines, line)
		}
		isInside = isInside || strings.Contains(line, "-----BEGIN")
	}
	return lines
}

// fixedEnds returns how two draws of a line start and end alike, in whole words. No random text or base64 has what parts those.
func fixedEnds(a, b string) (start, end string) {
	const separators = " \t\n:@\"',;()?&"
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	start = a[:strings.LastIndexAny(a[:shared], separators+"=")+1]
	shared = 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	if index := strings.IndexAny(a[len(a)-shared:], separators); index >= 0 {
		end = a[len(a)-shared+index:]
	}
	return start, end
}
