// Package kube selects which Kubernetes release the linked server code behaves as.
package kube

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	baseversion "k8s.io/component-base/version"
)

// Version is the minor number of a Kubernetes 1.x release.
type Version uint

// Oldest is the first release whose verdicts crdgate gives.
const Oldest Version = 29

// Newest is the release of the linked server code.
var Newest = Version(version.MustParse(baseversion.DefaultKubeBinaryVersion).Minor())

// ParseVersion reads 1.34, v1.34.3 or v1.34.3-eks-1. The empty string means Newest.
func ParseVersion(text string) (Version, error) {
	if text == "" {
		return Newest, nil
	}
	if strings.Contains(text, RangeSeparator) {
		return 0, fmt.Errorf("%q is a range of Kubernetes versions: give one release here", text)
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 || Version(parsed.Minor()) < Oldest || Version(parsed.Minor()) > Newest {
		return 0, fmt.Errorf("unsupported Kubernetes version %q: give one from %s to %s", text, Oldest, Newest)
	}
	return Version(parsed.Minor()), nil
}

// Compatibility returns the release before this one: a server accepts only what it could roll back to.
func (v Version) Compatibility() *version.Version {
	return version.MajorMinor(1, uint(v)-1)
}

func (v Version) String() string {
	return fmt.Sprintf("1.%d", uint(v))
}
