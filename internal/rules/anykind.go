package rules

import (
	"cmp"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// anyKinds holds, for each release, a custom kind that has nothing but metadata.
var anyKinds sync.Map

const anyGroup = "any.crdgate.invalid"

func anyKind(options Options) apiserver.Kind {
	load, _ := anyKinds.LoadOrStore(options.Version, sync.OnceValue(func() apiserver.Kind {
		schema := &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}}
		crd := &apiserver.CRD{ObjectMeta: metav1.ObjectMeta{Name: "anys." + anyGroup}}
		crd.Spec = apiextensionsv1.CustomResourceDefinitionSpec{
			Group:    anyGroup,
			Names:    apiextensionsv1.CustomResourceDefinitionNames{Kind: "Any", Plural: "anys"},
			Scope:    apiextensionsv1.NamespaceScoped,
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true, Schema: schema}},
		}
		apiserver.DefaultCRD(crd)
		return apiserver.KindOf(crd, options.Version)
	}))
	return load.(func() apiserver.Kind)()
}

// Metadata judges an object of an unknown kind by what the server demands of every custom resource.
// isAggregated is for an API of its own server, which may take other names.
func Metadata(object *manifest.Object, isAggregated bool, options Options) []finding.Finding {
	kind := anyKind(options)
	patch, _ := kind.Patch("v1") // It serves that.
	p := newPass(object, object.Kind(), options)
	p.value = map[string]any{"apiVersion": anyGroup + "/v1", "kind": "Any", "metadata": object.Value["metadata"]}
	// The kind may have no namespace, and then the server drops the one that is written.
	p.explain(manifest.Keys("metadata", "namespace"))
	if isAggregated || strings.HasSuffix(object.GVK().Group, ".openshift.io") {
		p.explain(manifest.Keys("metadata", "name"))
	}
	p.checkApplyMetadata()
	p.checkPatch(patch, func(fault typedpatch.Fault) advice { return p.adviseOnField(patch, fault) })
	namespace := cmp.Or(object.Text("metadata", "namespace"), "default")
	p.reportRefusal(p.apply(kind, apiserver.Request{Version: "v1", Namespace: namespace, Manager: "crdgate"}))
	p.dropUnknown()
	return p.findings
}
