//go:build pins

// Package pins is never built. k8s.io/kubernetes requires its staging modules at v0.0.0, which does not exist, so
// go.mod must require each at a real version. These imports keep go mod tidy from dropping those that nothing else uses.
package pins

import (
	_ "k8s.io/cloud-provider"
	_ "k8s.io/cluster-bootstrap/token/api"
	_ "k8s.io/code-generator"
	_ "k8s.io/component-base/logs/json/register" // For the server that the conformance test builds.
	_ "k8s.io/component-helpers/storage/volume"
	_ "k8s.io/controller-manager/pkg/features"
	_ "k8s.io/cri-api/pkg/errors"
	_ "k8s.io/cri-client/pkg/util"
	_ "k8s.io/cri-streaming"
	_ "k8s.io/csi-translation-lib"
	_ "k8s.io/dynamic-resource-allocation"
	_ "k8s.io/endpointslice/util"
	_ "k8s.io/externaljwt/apis/v1alpha1"
	_ "k8s.io/kms"
	_ "k8s.io/kube-aggregator/pkg/apis/apiregistration"
	_ "k8s.io/kube-controller-manager"
	_ "k8s.io/kube-proxy"
	_ "k8s.io/kube-scheduler"
	_ "k8s.io/kubectl"
	_ "k8s.io/kubelet"
	_ "k8s.io/kubernetes/cmd/kube-apiserver/app/testing"
	_ "k8s.io/metrics/pkg/apis/metrics"
	_ "k8s.io/mount-utils"
	_ "k8s.io/pod-security-admission/api"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
	_ "k8s.io/streaming/pkg/httpstream"
)
