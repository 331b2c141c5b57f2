package remote

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/registry"
)

// pick returns the version or tag that source-controller would take among some. Of equals, it is the first.
func (c Chart) pick(offered []string) (string, error) {
	if c.Name != "" && slices.Contains(offered, c.Version) {
		return c.Version, nil
	}
	wanted := cmp.Or(c.Version, c.SemVer, "*")
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", fmt.Errorf("%q is neither a version nor a range", wanted)
	}
	filter, err := regexp.Compile(c.SemVerFilter)
	if err != nil {
		return "", fmt.Errorf("semverFilter is malformed: %w", err)
	}
	var picked string
	var highest *semver.Version
	for _, candidate := range offered {
		version, isVersion := parseVersion(candidate)
		isVersion = isVersion && (c.readsUnderscores() || !strings.Contains(candidate, "_"))
		if !isVersion || !filter.MatchString(candidate) || !constraint.Check(version) {
			continue
		}
		if highest == nil || version.GreaterThan(highest) {
			picked = candidate
			highest = version
		}
	}
	if highest == nil {
		return "", fmt.Errorf("no version matches %q", wanted)
	}
	return picked, nil
}

// readsUnderscores reports whether Flux takes _ in a tag for +, which it does only for what it knows to be a chart.
func (c Chart) readsUnderscores() bool {
	return c.Name != "" || c.Layer == registry.ChartLayerMediaType
}

// parseVersion wants all three numbers, as Flux does. A tag cannot hold a +, so Helm writes _ for it.
func parseVersion(text string) (version *semver.Version, isVersion bool) {
	version, err := semver.StrictNewVersion(strings.ReplaceAll(strings.TrimPrefix(text, "v"), "_", "+"))
	return version, err == nil
}

// pinned returns the digest or tag of an OCIRepository whose ref is no range, and otherwise "".
func (c Chart) pinned() string {
	switch {
	case c.Name != "":
		return ""
	case c.Digest != "":
		return c.Digest
	case c.SemVer != "":
		return ""
	}
	return cmp.Or(c.Tag, latestTag)
}
