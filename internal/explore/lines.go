package explore

import (
	"regexp"
	"strings"
)

var controlLine = regexp.MustCompile(`^\s*(?:{{-?\s*(?:if|else|end|with|range|define|/\*|\$\w+ *:?=)[^}]*}*\s*)?$`)

// sourceOfLine returns the lines of a template among which one line of its output is written. All count from 1.
// It aligns the two by the text that each line of the template starts with.
func sourceOfLine(template, output []string, line int) (first, last int) {
	const reach = 1500
	start := max(min(line, len(output))-reach, 0)
	output = output[start:min(len(output), line+reach)]
	sources := align(template[:min(len(template), 2*reach)], output)
	at := max(min(line-1-start, len(output)-1), 0)
	if sources[at] > 0 {
		return sources[at], sources[at]
	}
	// A later round of a range writes what an earlier one has.
	for i := at - 1; i >= 0; i-- {
		if sources[i] > 0 && output[i] == output[at] {
			return sources[i], sources[i]
		}
	}
	first, last = 1, len(template)
	for i, source := range sources {
		if source > 0 && i < at {
			first = min(source+1, len(template))
		} else if source > 0 {
			last = max(source-1, first)
			break
		}
	}
	for at := first; at <= last; at++ {
		if !controlLine.MatchString(template[at-1]) {
			return at, last
		}
	}
	// Then the line before has written several.
	return max(first-1, 1), last
}

// align returns for each line of the output that of the template, or 0, by their longest common subsequence.
func align(template, output []string) []int {
	starts := make([]string, len(template))
	for i, line := range template {
		starts[i], _, _ = strings.Cut(strings.TrimRight(line, "\r"), "{{")
		starts[i] = strings.TrimRight(starts[i], " ")
	}
	matches := func(i, j int) bool { return starts[i] != "" && strings.HasPrefix(output[j], starts[i]) }
	// common[i][j] counts the lines that match from template[i] and output[j] on.
	common := make([][]uint16, len(template)+1)
	common[len(template)] = make([]uint16, len(output)+1)
	for i := len(template) - 1; i >= 0; i-- {
		common[i] = make([]uint16, len(output)+1)
		for j := len(output) - 1; j >= 0; j-- {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if matches(i, j) {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	sources := make([]int, len(output))
	for i, j := 0, 0; i < len(template) && j < len(output); {
		switch {
		case matches(i, j):
			sources[j] = i + 1
			i++
			j++
		case common[i+1][j] >= common[i][j+1]:
			i++
		default:
			j++
		}
	}
	return sources
}
