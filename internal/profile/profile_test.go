package profile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/profile"
)

func fluxAt(t *testing.T, text string, flags ...string) profile.Flux {
	t.Helper()
	version, err := profile.ParseFlux(text)
	require.NoError(t, err)
	return profile.FluxAt(version, flags, flags)
}

func TestDefaultsFollowTheRelease(t *testing.T) {
	type defaults struct {
		helm          profile.HelmVersion
		method        profile.Method
		hooks         profile.HookRendering
		adopt, strict bool
	}
	for text, want := range map[string]defaults{
		"2.3":    {profile.Helm3, profile.ClientSide, profile.NoHooks, false, false},
		"v2.7.5": {profile.Helm3, profile.ClientSide, profile.NoHooks, true, false},
		"2.8.5":  {profile.Helm413, profile.ServerSide, profile.Combined, true, false},
		"2.8.6":  {profile.Helm413, profile.ServerSide, profile.NoHooks, true, false},
		"2.8":    {profile.NewestHelm, profile.ServerSide, profile.NoHooks, true, false},
		"2.x":    {profile.NewestHelm, profile.ServerSide, profile.Combined, true, true},
	} {
		f := fluxAt(t, text)
		assert.Equal(t, want, defaults{f.Helm, f.Method, f.PostRenderHooks, f.Adopt, f.StrictSubstitution}, text)
	}
}

func TestFlagsChangeTheDefaults(t *testing.T) {
	f := fluxAt(t, "2.9", "--log-level", "info", "--feature-gates=UseHelm3Defaults=true,StrictPostBuildSubstitutions=false",
		"--feature-gates", "DefaultToRetryOnFailure=true", "--no-remote-bases", "--default-service-account=tenant")
	assert.Equal(t, profile.ClientSide, f.Method)
	assert.Equal(t, profile.NoHooks, f.PostRenderHooks)
	assert.False(t, f.StrictSubstitution)
	assert.True(t, f.RetriesOnFailure)
	assert.Equal(t, profile.Lockdown{NoRemoteBases: true, NoExternalArtifacts: true, DefaultAccount: "tenant"}, f.Kustomizations)

	assert.Equal(t, profile.Lockdown{}, fluxAt(t, "2.9").Releases, "flags that are not known forbid nothing")
	assert.False(t, fluxAt(t, "2.8.1", "--feature-gates=DefaultToRetryOnFailure=true").RetriesOnFailure)
}

func TestVersionsAndRanges(t *testing.T) {
	for text, want := range map[string]string{"2.6.4": "2.6.4", "v2.6": "2.6", "2.7.x": "2.7", ">=2.4.0 <2.8.3": "2.8.2"} {
		assert.Equal(t, want, fluxAt(t, text).Version.String())
	}
	for _, text := range []string{"2.2", "2.10.0", "1.9.0", "latest"} {
		_, err := profile.ParseFlux(text)
		assert.ErrorContains(t, err, "use 2.3 to 2.9", text)
	}
}
