package builtin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	var object map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &object))
	return object
}

// apply sends a manifest with a request's other settings, and checks that the request is left as it was.
func apply(t *testing.T, release kube.Version, text string, request apiserver.Request) apiserver.Outcome {
	t.Helper()
	request.Object = parse(t, text)
	name := (&unstructured.Unstructured{Object: request.Object}).GroupVersionKind()
	request.Version = name.Version
	stored := runtime.DeepCopyJSON(request.Stored)
	outcome := builtin.Kind(name.GroupKind(), release).Apply(request)
	require.Equal(t, parse(t, text), request.Object)
	require.Equal(t, stored, request.Stored)
	return outcome
}

// store applies manifests one over the other, all of which must be taken.
func store(t *testing.T, texts ...string) map[string]any {
	t.Helper()
	var stored map[string]any
	for _, text := range texts {
		outcome := apply(t, kube.Newest, text, apiserver.Request{Stored: stored})
		require.Empty(t, outcome.Errors)
		require.Empty(t, outcome.Pruned)
		stored = outcome.Stored
	}
	return stored
}

func among(others ...map[string]any) apiserver.Request {
	return apiserver.Request{Others: slices.Values(others)}
}

func valueAt(object map[string]any, path string) any {
	value, _ := manifest.ParseFieldPath(path, object).Get(object)
	return value
}

// requireAnswer takes the start of the first error, or "" for an object that is stored whole.
func requireAnswer(t *testing.T, want string, outcome apiserver.Outcome) {
	t.Helper()
	require.Empty(t, outcome.Conflicts)
	if want == "" {
		require.Empty(t, outcome.Errors)
		require.Empty(t, outcome.Pruned)
		require.NotNil(t, outcome.Stored)
		return
	}
	require.NotEmpty(t, outcome.Errors)
	require.Nil(t, outcome.Stored)
	require.True(t, strings.HasPrefix(outcome.Errors[0].Error(), want), "want %s, got %v", want, outcome.Errors)
}

func named(name, apiVersion, kind, body string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, body)
}

func object(apiVersion, kind, body string) string {
	return named("web", apiVersion, kind, body)
}

const (
	containers = "containers: [{name: app, image: app}]"
	selected   = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {" + containers + "}}"
)

func deployment(spec string) string {
	return object("apps/v1", "Deployment", "spec: {"+selected+", "+spec+"}")
}

func statefulSet(serviceName, label, size string) string {
	const claims = "volumeClaimTemplates: [{metadata: {name: data, labels: {version: %s}}, spec: {%s}}]"
	spec := fmt.Sprintf("serviceName: %s, %s, "+claims, serviceName, selected, label, requesting(size))
	return object("apps/v1", "StatefulSet", "spec: {"+spec+"}")
}

func requesting(size string) string {
	return "accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}"
}

func claim(size, spec string) string {
	return object("v1", "PersistentVolumeClaim", "spec: {"+requesting(size)+", "+spec+"}")
}

func job(image string) string {
	return object("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "+image+"}]}}}")
}

func pod(spec string) string {
	return object("v1", "Pod", "spec: {"+containers+", "+spec+"}")
}

func container(fields string) string {
	return object("v1", "Pod", "spec: {containers: [{name: app, image: app, "+fields+"}]}")
}

func service(spec string) string {
	return object("v1", "Service", "spec: {selector: {app: web}, ports: [{port: 80}], "+spec+"}")
}

func nodePorts(ports string) string {
	return object("v1", "Service", "spec: {type: NodePort, ports: ["+ports+"]}")
}

func roleBinding(role string) string {
	return object("rbac.authorization.k8s.io/v1", "RoleBinding", "roleRef: {kind: Role, name: "+role+"}")
}

func priorityClass(name, body string) string {
	return named(name, "scheduling.k8s.io/v1", "PriorityClass", body)
}

func autoscaler(version, spec string) string {
	const target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3"
	return object("autoscaling/"+version, "HorizontalPodAutoscaler", "spec: {"+target+", "+spec+"}")
}
