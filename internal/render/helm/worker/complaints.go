package worker

import (
	"regexp"
	"slices"
	"strings"
)

var additionalProperties = regexp.MustCompile(`additional properties '.*'`)

// sortedComplaints puts a schema's error into one order. The library finds its parts in that of a map, and so does Helm its
// subcharts. The error has a heading, and then for each chart its name and a nested list.
func sortedComplaints(text string) string {
	text = additionalProperties.ReplaceAllStringFunc(text, func(list string) string {
		const start = "additional properties "
		return start + strings.Join(slices.Sorted(strings.SplitSeq(list[len(start):], ", ")), ", ")
	})
	heading, rest, hasList := strings.Cut(strings.TrimRight(text, "\n"), "\n")
	if !hasList {
		return text
	}
	return heading + "\n" + sortedItems(strings.Split(rest, "\n"))
}

// depthOf is 0 for the name of a chart.
func depthOf(line string) int {
	return strings.Index(line, "- at '") + 1
}

// sortedItems sorts the lines that are as deep as the first, each with those beneath it.
func sortedItems(lines []string) string {
	var items []string
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && depthOf(lines[end]) > depthOf(lines[0]) {
			end++
		}
		items = append(items, lines[0]+"\n"+sortedItems(lines[1:end]))
		lines = lines[end:]
	}
	slices.Sort(items)
	return strings.Join(items, "")
}
