package kube

import (
	"fmt"
	"strings"
)

// RangeSeparator stands between the first and the last release of a range.
const RangeSeparator = ".."

// Target is one release of a range.
type Target struct {
	Version Version
	// Written is the release as the user wrote it, perhaps with a patch number, or "" if it is only implied.
	Written string
}

// ParseRange reads what ParseVersion does, or a range such as 1.31..1.37. It returns the releases oldest first.
func ParseRange(text string) ([]Target, error) {
	firstText, lastText, isRange := strings.Cut(text, RangeSeparator)
	if !isRange {
		lastText = firstText
	} else if firstText == "" || lastText == "" || strings.Contains(lastText, RangeSeparator) {
		return nil, fmt.Errorf("the Kubernetes range %q needs two ends, as in %s..%s", text, Oldest, Newest)
	}
	first, err := ParseVersion(firstText)
	if err != nil {
		return nil, err
	}
	last, err := ParseVersion(lastText)
	if err != nil {
		return nil, err
	}
	if last < first {
		return nil, fmt.Errorf("the Kubernetes range %q runs backwards: write %s..%s", text, lastText, firstText)
	}
	var releases []Target
	for version := first; version <= last; version++ {
		releases = append(releases, Target{Version: version})
	}
	releases[len(releases)-1].Written = lastText
	releases[0].Written = firstText
	return releases, nil
}

// Describe writes ascending versions with each unbroken run as a range: "1.29, 1.32..1.34".
func Describe(versions []Version) string {
	var runs []string
	for len(versions) > 0 {
		length := 1
		for length < len(versions) && versions[length] == versions[length-1]+1 {
			length++
		}
		run := versions[0].String()
		if length > 1 {
			run += RangeSeparator + versions[length-1].String()
		}
		runs = append(runs, run)
		versions = versions[length:]
	}
	return strings.Join(runs, ", ")
}
