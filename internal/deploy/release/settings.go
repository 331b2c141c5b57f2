package release

import (
	"cmp"
	"fmt"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
)

// Settings are what helm install is told besides the chart.
type Settings struct {
	// Name and Namespace default to those of helm template.
	Name, Namespace string
	Values          map[string]any
	Deployer        Deployer
	// KubeVersion is the cluster's as the user wrote it, for templates that compare patch releases. It may be "".
	KubeVersion string
	// AllowAlpha makes a breaking change to an alpha version a warning.
	AllowAlpha bool
	// Managed is set for a release that is one of a platform's. What it lacks is then returned as needs, not reported.
	Managed *Managed
}

// Managed is what a HelmRelease says beyond Helm's own flags.
type Managed struct {
	// Load, if set, reads the chart in place of helm.Load.
	Load            func() (*helm.Chart, error)
	CreateNamespace bool
	// InstallCRDs and UpgradeCRDs are the policies for crds/.
	InstallCRDs, UpgradeCRDs CRDPolicy
	// SkipSchema leaves out the check of the values, and SkipHooks the hooks.
	SkipSchema, SkipHooks bool
	// ClientSide is set if it does not use server-side apply.
	ClientSide bool
	// PostRender, if set, returns what becomes of each object, or nil for one that is dropped.
	PostRender func([]*manifest.Object) ([]*manifest.Object, []finding.Finding)
	// Tentative is set if its values are only a guess, so that a template which asks for others is no mistake.
	Tentative bool
}

// CRDPolicy is what Flux does with crds/. By default it creates those that are new.
type CRDPolicy string

// The other policies.
const (
	Skip          CRDPolicy = "Skip"
	CreateReplace CRDPolicy = "CreateReplace"
)

// Deployer is the program that runs Helm's code.
type Deployer string

// The deployers. The zero value stands for Helm.
const (
	Helm Deployer = "helm"
	// Flux adopts objects and takes fields from others, always post-renders, and creates new CRDs on an upgrade.
	Flux Deployer = "flux"
)

func (d Deployer) manager() string {
	if d == Flux {
		return "helm-controller"
	}
	return "helm"
}

// WithDefaults fills in the name and the namespace.
func (s Settings) WithDefaults() Settings {
	s.Name = cmp.Or(s.Name, "release-name")
	s.Namespace = cmp.Or(s.Namespace, "default")
	return s
}

// Check refuses the settings that Helm would.
func (s Settings) Check() error {
	if s.Deployer != "" && s.Deployer != Helm && s.Deployer != Flux {
		return fmt.Errorf("unknown deployer %q: use %s or %s", s.Deployer, Helm, Flux)
	}
	if s.Name != "" && chartutil.ValidateReleaseName(s.Name) != nil {
		return fmt.Errorf("the release name %q is not valid: use at most 53 lower-case letters, digits, dashes and dots", s.Name)
	}
	if s.Namespace != "" && len(validation.IsDNS1123Label(s.Namespace)) > 0 {
		return fmt.Errorf("the namespace %q is not valid: use at most 63 lower-case letters, digits and dashes", s.Namespace)
	}
	return nil
}
