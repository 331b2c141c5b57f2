package release

import (
	"fmt"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/validation"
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
}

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
