package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

const caBundleCheckedSince kube.Version = 31

var caBundleLint = lint{
	rule: finding.Rule{
		Name: "ca-bundle", Severity: finding.Warning,
		Summary: "A conversion webhook's `caBundle` is a placeholder such as `Cg==`.",
		Reason: "From 1.31, the CRD is not established until something replaces it. " +
			"CRDs with a CA injector's annotation are not reported.",
	},
	crd: func(l linter, crd *apiserver.CRD) {
		conversion := crd.Spec.Conversion
		if l.pass.options.Version < caBundleCheckedSince || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
			return
		}
		for key := range crd.Annotations {
			if strings.Contains(key, "/inject-") {
				return
			}
		}
		if len(webhook.ValidateCABundle(field.NewPath("caBundle"), conversion.Webhook.ClientConfig.CABundle)) > 0 {
			l.flag(manifest.Keys("spec", "conversion", "webhook", "clientConfig", "caBundle"),
				"caBundle holds no certificate, so the CRD is stored but not established",
				"leave the key out until a real certificate is injected")
		}
	},
}
