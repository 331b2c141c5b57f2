package profile

import "cmp"

// Flux is how one installation of Flux behaves where its objects say nothing.
type Flux struct {
	Version FluxVersion
	// IsAssumed is set if nobody has said which release it is.
	IsAssumed bool
	Helm      HelmVersion
	// Method is how a new release is applied, and Adopt whether it takes over the objects of others.
	Method Method
	Adopt  bool
	// PostRenderHooks says which hooks the post-renderers get.
	PostRenderHooks HookRendering
	// RetriesOnFailure makes RetryOnFailure the strategy of a release that names none.
	RetriesOnFailure bool
	// TracksDigests adds an artifact's digest to the version of its chart.
	TracksDigests bool
	// StrictSubstitution makes a variable without a value fatal. Otherwise it is empty.
	StrictSubstitution bool
	// Kustomizations and Releases are what each of the two controllers may not do.
	Kustomizations, Releases Lockdown
}

// Lockdown is what a controller's flags forbid.
type Lockdown struct {
	NoCrossNamespaceRefs, NoRemoteBases, NoExternalArtifacts bool
	// DefaultAccount is the service account that applies a unit which names none, or "" for the controller's own.
	DefaultAccount string
}

// FluxAt returns a release whose kustomize-controller and helm-controller have some flags. The facts are those of their
// changelogs, go.mod files and internal/features/features.go.
func FluxAt(version FluxVersion, kustomize, helm Flags) Flux {
	f := Flux{
		Version:            version,
		Helm:               Helm3,
		Method:             ClientSide,
		Adopt:              version.IsAtLeast(4, 0),
		PostRenderHooks:    NoHooks,
		RetriesOnFailure:   version.IsAtLeast(8, 2) && helm.gate("DefaultToRetryOnFailure", false),
		TracksDigests:      !helm.gate("DisableChartDigestTracking", false),
		StrictSubstitution: kustomize.gate("StrictPostBuildSubstitutions", version.IsAtLeast(9, 0)),
		Kustomizations:     kustomize.lockdown(),
		Releases:           helm.lockdown(),
	}
	if !version.IsAtLeast(8, 0) {
		return f
	}
	switch {
	case version.IsAtLeast(8, 8):
		f.Helm = NewestHelm
	case version.IsAtLeast(8, 2):
		f.Helm = Helm413
	default:
		f.Helm = Helm411
	}
	isLikeHelm3 := helm.gate("UseHelm3Defaults", false)
	if !isLikeHelm3 {
		f.Method = ServerSide
	}
	// Helm 4.1 had no other way, and the rest of 2.8 was patched.
	if !version.IsAtLeast(8, 6) || version.IsAtLeast(9, 0) && !isLikeHelm3 {
		f.PostRenderHooks = Combined
	}
	return f
}

// FluxOrNewest returns a release with default settings, or the newest for the zero version.
func FluxOrNewest(version FluxVersion) Flux {
	f := FluxAt(cmp.Or(version, FluxVersion{NewestFlux, LastPatch}), nil, nil)
	f.IsAssumed = version == FluxVersion{}
	return f
}

// Actions returns those of a HelmRelease that sets nothing.
func (f Flux) Actions() Actions {
	action := Action{
		Helm: f.Helm, Manager: "helm-controller", Force: true, Method: f.Method, Hooks: true, Schema: true, Adopt: f.Adopt,
		PostRender: true, PostRenderHooks: f.PostRenderHooks,
		CRDs: Create, CRDMethod: f.Method, SkipsEmptyCRDFiles: true, OnlyCRDs: f.Version.IsAtLeast(8, 8),
	}
	return Actions{Install: action, Upgrade: action}
}
