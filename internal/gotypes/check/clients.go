package check

import (
	"fmt"
	"go/ast"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/rules"
)

// clientScopes reports the kinds whose generated client has another scope than their CRD.
func clientScopes(reading *gotypes.Reading, kinds []*gotypes.Kind) (findings []finding.Finding) {
	for _, kind := range kinds {
		generated, _ := kind.CRD() // It has been generated.
		for _, declaration := range kind.Versions {
			if !declaration.IsOwn {
				continue
			}
			written := map[string]*ast.Comment{}
			for _, marker := range reading.CommentsOf(declaration.Package).On(declaration.RawSpec) {
				written[strings.TrimSuffix(marker.Text, "=true")] = marker.Comment
			}
			report := func(at *ast.Comment, message, hint string) {
				findings = append(findings, reading.Finding(rules.ClientScope, at, declaration.Subject(), message, hint))
			}
			switch client, clusterWide := written["+genclient"], written["+genclient:nonNamespaced"]; {
			case client == nil:
			case clusterWide != nil && generated.Spec.Scope == apiextensionsv1.NamespaceScoped:
				report(clusterWide, fmt.Sprintf("the client of %s has no namespace, but its CRD is Namespaced", kind.Kind),
					"add +kubebuilder:resource:scope=Cluster, or remove this marker")
			case clusterWide == nil && generated.Spec.Scope == apiextensionsv1.ClusterScoped:
				report(client, fmt.Sprintf("the client of %s takes a namespace, but its CRD's scope is Cluster", kind.Kind),
					"add +genclient:nonNamespaced")
			}
		}
	}
	return findings
}
