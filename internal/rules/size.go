package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
)

var (
	tooLargeRule = finding.Rule{
		Name: "too-large", Severity: finding.Error,
		Summary: "An object is over the 3 MiB request limit, or etcd's 1.5 MiB limit.",
		Reason:  "These are the defaults of kube-apiserver and etcd. A dry run misses the second.",
	}
	clientSideSizeRule = finding.Rule{
		Name: "client-side-size", Severity: finding.Warning,
		Summary: "A CRD is too large for client-side `kubectl apply`.",
		Reason: "That keeps a copy of the object in an annotation, and annotations may total 262,144 bytes. " +
			"Server-side apply and Helm are not affected. It is an error for any object that Argo CD applies client-side.",
	}
)

const shrinkHint = "shorten descriptions (controller-gen crd:maxDescLen=0), or stop spelling out large embedded types"

func (p *pass) checkCRDSize(crd *apiserver.CRD) {
	name := manifest.Keys("metadata", "name")
	request := apiserver.JSONSize(p.object.Value)
	stored := request
	// Encoding is slow, and storage adds only a little.
	if request > apiserver.MaxStoredBytes*9/10 && request <= apiserver.MaxRequestBytes {
		stored, _ = apiserver.StoredCRDSize(crd, p.options.Version) // A CRD that does not convert already has its finding.
	}
	tooLarge := p.checkSize(request, stored, shrinkHint)
	if tooLarge || p.options.Sender.Method != profile.EitherMethod {
		return
	}
	const limit = apivalidation.TotalAnnotationSizeLimitB
	needed := clientSideAnnotationsSize(p.object, request)
	if needed > limit && !p.isExplained(manifest.Keys("metadata", "annotations")) {
		problem := fmt.Sprintf("it needs %d bytes of annotations, and the limit is %d", needed, limit)
		hint := "apply it with --server-side, or " + shrinkHint
		p.report(clientSideSizeRule, name, "client-side kubectl apply fails on this CRD: "+problem, hint)
	}
}

func (p *pass) checkSize(request, stored int, hint string) (tooLarge bool) {
	name := manifest.Keys("metadata", "name")
	switch {
	case request > apiserver.MaxRequestBytes:
		size := fmt.Sprintf("this %s is %d bytes of JSON", p.noun, request)
		message := fmt.Sprintf("%s; the API server refuses requests over %d", size, apiserver.MaxRequestBytes)
		p.refuse(tooLargeRule, name, message, hint, "request")
	case stored > apiserver.MaxStoredBytes:
		size := fmt.Sprintf("this %s takes about %d bytes to store", p.noun, stored)
		message := fmt.Sprintf("%s; etcd refuses writes over %d", size, apiserver.MaxStoredBytes)
		p.refuse(tooLargeRule, name, message, hint, "etcd")
	default:
		return false
	}
	return true
}

// TooLargeToCopy reports an object that kubectl's client-side apply cannot keep a copy of.
func TooLargeToCopy(object *manifest.Object, hint string) []finding.Finding {
	const limit = apivalidation.TotalAnnotationSizeLimitB
	needed := clientSideAnnotationsSize(object, apiserver.JSONSize(object.Value))
	if needed <= limit {
		return nil
	}
	const format = "client-side apply fails on this %s: it needs %d bytes of annotations, and the limit is %d"
	message := fmt.Sprintf(format, object.Kind(), needed, limit)
	found := object.Finding(clientSideSizeRule, manifest.Keys("metadata", "name"), message, hint)
	found.Severity = finding.Error
	return []finding.Finding{found}
}

func clientSideAnnotationsSize(object *manifest.Object, request int) int {
	size := len(corev1.LastAppliedConfigAnnotation) + request + len("\n")
	annotations := object.Annotations()
	if len(annotations) == 0 {
		size += len(`"annotations":{},`)
	}
	for key, value := range annotations {
		if key == corev1.LastAppliedConfigAnnotation {
			size -= apiserver.JSONSize(map[string]any{key: value})
		} else {
			size += len(key) + len(value)
		}
	}
	return size
}
