// Package buildinfo tells which versions this binary was built from.
package buildinfo

import (
	"cmp"
	"runtime/debug"
)

// version is set by "make dist", with -ldflags -X.
var version string

const unknown = "(unknown)"

// Version returns crdgate's own version.
func Version() string {
	if info, found := debug.ReadBuildInfo(); found {
		return cmp.Or(version, info.Main.Version, unknown)
	}
	return cmp.Or(version, unknown)
}

// Linked returns the version of a dependency.
func Linked(module string) string {
	if info, found := debug.ReadBuildInfo(); found {
		for _, dependency := range info.Deps {
			if dependency.Path == module {
				return dependency.Version
			}
		}
	}
	return unknown
}

// ControllerTools returns the version that stock controller-gen would stamp on its output.
func ControllerTools() string {
	return Linked("sigs.k8s.io/controller-tools")
}
