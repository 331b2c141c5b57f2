package profile

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// FluxVersion is a release of Flux 2.
type FluxVersion struct {
	Minor, Patch int
}

// LastPatch stands for the newest patch of a minor release.
const LastPatch = math.MaxInt32

// The minor releases that crdgate knows. The newest is the one whose code is linked.
const (
	OldestFlux = 3
	NewestFlux = 9
)

func (v FluxVersion) String() string {
	if v.Patch == LastPatch {
		return fmt.Sprintf("2.%d", v.Minor)
	}
	return fmt.Sprintf("2.%d.%d", v.Minor, v.Patch)
}

// IsAtLeast reports whether it is 2.MINOR.PATCH or a later release.
func (v FluxVersion) IsAtLeast(minor, patch int) bool {
	return cmp.Or(cmp.Compare(v.Minor, minor), cmp.Compare(v.Patch, patch)) >= 0
}

// NearestKnown returns the release itself if crdgate knows it.
func (v FluxVersion) NearestKnown() FluxVersion {
	if minor := min(max(v.Minor, OldestFlux), NewestFlux); minor != v.Minor {
		return FluxVersion{minor, LastPatch}
	}
	return v
}

// ResolveFlux returns the newest release that a version or a range allows, such as 2.6.4, v2.6 or 2.x.
func ResolveFlux(text string) (version FluxVersion, found bool) {
	if exact, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v")); err == nil {
		return FluxVersion{int(min(exact.Minor(), LastPatch)), int(min(exact.Patch(), LastPatch))}, exact.Major() == 2
	}
	allowed, err := semver.NewConstraint(text)
	if err != nil {
		return version, false
	}
	const highestPatch = 30
	for minor := NewestFlux; minor >= 0; minor-- {
		for patch := highestPatch; patch >= 0; patch-- {
			switch {
			case !allowed.Check(semver.New(2, uint64(minor), uint64(patch), "", "")):
			case patch == highestPatch:
				return FluxVersion{minor, LastPatch}, true
			default:
				return FluxVersion{minor, patch}, true
			}
		}
	}
	return version, false
}

// ParseFlux reads what a user asks for. It returns the zero version for "".
func ParseFlux(text string) (FluxVersion, error) {
	version, found := ResolveFlux(text)
	if text != "" && (!found || version != version.NearestKnown()) {
		return version, fmt.Errorf("the Flux version %q is not known: use 2.%d to 2.%d, as in 2.8 or 2.8.5",
			text, OldestFlux, NewestFlux)
	}
	return version, nil
}

// HelmVersion tells apart the releases of Helm that render or check a chart differently. The zero value is the linked one.
type HelmVersion int

// The releases.
const (
	// NewestHelm, from 4.2, drops the nulls of a chart's own values.yaml before they can remove anything.
	NewestHelm HelmVersion = iota
	Helm413
	// Helm411 also removes a null that has no default, within a map that has one.
	Helm411
	Helm3
)

// Reported returns what templates find in .Capabilities.HelmVersion, or "" for the linked release.
func (v HelmVersion) Reported() string {
	return map[HelmVersion]string{Helm413: "v4.1", Helm411: "v4.1", Helm3: "v3.19"}[v]
}
