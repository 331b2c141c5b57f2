package release

import (
	"cmp"
	"context"
	"fmt"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
)

// Settings are what Helm is told besides the chart.
type Settings struct {
	// Name and Namespace default to those of helm template.
	Name, Namespace string
	// TwinName and TwinNamespace, if set, are what those would be with other secrets.
	TwinName, TwinNamespace string
	Values                  helm.Values
	// ValuesAreAssumed is set if they are only a guess, so that a template which asks for others is no mistake.
	ValuesAreAssumed bool
	// IsRemote is set for a chart that is someone else's.
	IsRemote bool
	// IsFixed is set if a controller makes the release, so that nobody sets its values.
	IsFixed bool
	// UpgradeCRDs says how to have the deployer upgrade crds/, if it can.
	UpgradeCRDs string
	Actions     profile.Actions
	// NamesMethod is set if the method of those is the user's choice, and no default.
	NamesMethod bool
	// RetriesInPlace is set if a failure is tried again without an uninstall.
	RetriesInPlace bool
	// MustPass, if set, reports whether the test hook with a name is run, and fails the release.
	MustPass func(test string) bool
	// Load, if set, reads the chart in place of helm.Load.
	Load func(context.Context) (*helm.Chart, error)
	// PostRender, if set, returns what becomes of each object, or nil for one that is dropped.
	PostRender func(context.Context, []*manifest.Object) ([]*manifest.Object, []finding.Finding)
}

// WithDefaults fills in the name and the namespace.
func (s Settings) WithDefaults() Settings {
	s.Name = cmp.Or(s.Name, "release-name")
	s.Namespace = cmp.Or(s.Namespace, "default")
	return s
}

// Check refuses the settings that Helm would.
func (s Settings) Check() error {
	if s.Name != "" && chartutil.ValidateReleaseName(s.Name) != nil {
		return fmt.Errorf("the release name %q is not valid: use at most 53 lower-case letters, digits, dashes and dots", s.Name)
	}
	if s.Namespace != "" && len(validation.IsDNS1123Label(s.Namespace)) > 0 {
		return fmt.Errorf("the namespace %q is not valid: use at most 63 lower-case letters, digits and dashes", s.Namespace)
	}
	return nil
}
