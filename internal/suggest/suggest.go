// Package suggest words the parts of a hint: the nearest valid name, a list of names, a shell argument.
package suggest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

// Nearest returns the candidate that word most likely misspells or abbreviates.
func Nearest(word string, candidates []string) (string, bool) {
	fold := func(s string) string { return strings.ToLower(withoutSeparators.Replace(s)) }
	typed := fold(word)
	best := ""
	bestDistance := min(max(1, len(typed)/3), 3) + 1
	completion := ""
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		folded := fold(candidate)
		if len(typed) >= 3 && strings.HasPrefix(folded, typed) && (completion == "" || len(candidate) < len(completion)) {
			completion = candidate
		}
		if max(len(typed)-len(folded), len(folded)-len(typed)) >= bestDistance {
			continue
		}
		if d := Distance(typed, folded); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" || completion != "" && bestDistance > 1 {
		best = completion
	}
	return best, best != ""
}

// Distance counts the insertions, deletions, replacements and swaps between two words.
func Distance(a, b string) int {
	twoAbove, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for i := range len(a) + 1 {
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			default:
				row[j] = 1 + min(above[j], row[j-1], above[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], twoAbove[j-2]+1)
				}
			}
		}
		twoAbove, above, row = above, row, twoAbove
	}
	return above[len(b)]
}

// Choices names the nearest candidate, if one is near, and lists them all.
func Choices(word, plural string, candidates []string) string {
	if len(candidates) == 0 {
		return "there are no " + plural
	}
	list := fmt.Sprintf("the %s are: %s", plural, List(slices.Sorted(slices.Values(candidates)), 40))
	if nearest, found := Nearest(word, candidates); found {
		return fmt.Sprintf("did you mean %q? (%s)", nearest, list)
	}
	return list
}

// List joins names, and counts those past the limit.
func List(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Argument quotes a path or name for a command that a person will paste into a shell.
func Argument(text string) string {
	if strings.HasPrefix(text, "-") && text != "-" {
		text = "./" + text
	}
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// IsSlip reports whether a word is one edit from another.
func IsSlip(word, meant string) bool {
	return Distance(word, meant) == 1
}

var bareArgument = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// MarkerList writes decoded values as the arguments of a marker such as +kubebuilder:validation:Enum.
func MarkerList(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
		if text, isText := value.(string); isText && (!bareArgument.MatchString(text) || text == "true" || text == "false") {
			texts[i] = strconv.Quote(text)
		}
	}
	return strings.Join(texts, ";")
}
