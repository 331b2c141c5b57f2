package profile

import (
	"fmt"

	"github.com/Masterminds/semver/v3"
)

// Argo is a release of Argo CD 3. The zero value stands for one that nobody has named.
type Argo struct {
	Minor   int
	IsKnown bool
}

// NewestArgo is the newest minor release that crdgate knows.
const NewestArgo = 5

func (a Argo) minor() int {
	if !a.IsKnown {
		return NewestArgo
	}
	return a.Minor
}

func (a Argo) String() string {
	return fmt.Sprintf("3.%d", a.minor())
}

// Helm returns the release that it renders charts with.
func (a Argo) Helm() HelmVersion {
	const firstWithHelm4 = 5
	if a.minor() < firstWithHelm4 {
		return Helm3
	}
	return NewestHelm
}

// NearestArgo returns the known release that is nearest to a version such as v3.1.8, and whether it is that one.
func NearestArgo(text string) (release Argo, isExact bool) {
	switch version, err := semver.NewVersion(text); {
	case err != nil:
		return Argo{}, false
	case version.Major() < 3:
		return Argo{IsKnown: true}, false
	case version.Major() > 3 || version.Minor() > NewestArgo:
		return Argo{Minor: NewestArgo, IsKnown: true}, false
	default:
		return Argo{Minor: int(version.Minor()), IsKnown: true}, true
	}
}

// ParseArgo reads what a user asks for. It returns the zero value for "".
func ParseArgo(text string) (Argo, error) {
	release, isExact := NearestArgo(text)
	if text != "" && !isExact {
		return release, fmt.Errorf("the Argo CD version %q is not known: use 3.0 to 3.%d", text, NewestArgo)
	}
	return release, nil
}
