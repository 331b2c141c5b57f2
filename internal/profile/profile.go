// Package profile says how the systems that deploy a tree behave: their versions, and the defaults that go with those.
// Deployers read these values, and never ask which system they stand for.
package profile

// Profile is the systems that one run is judged by.
type Profile struct {
	// KubeVersion is the cluster's as a server reports it, such as 1.34.2, for templates that compare patch releases.
	KubeVersion string
	Flux        Flux
	Argo        Argo
}
