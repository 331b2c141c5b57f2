package builtin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

func TestUpdate(t *testing.T) {
	const (
		recreate   = "strategy: {type: Recreate}"
		spelt      = "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
		rolling    = "spec.strategy.rollingUpdate: Forbidden"
		toleration = "tolerations: [{key: a, operator: Exists}]"
		preferDual = "ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4]"
	)
	frozen := func(kind, value string) string { return object("v1", kind, "immutable: true, data: {a: "+value+"}") }
	database := statefulSet("db", "v1", "1Gi")
	for name, test := range map[string]struct{ old, updated, want string }{
		"replicas": {deployment(""), deployment("replicas: 2"), ""},
		"selector": {deployment(""), strings.ReplaceAll(deployment(""), "app: web", "app: site"), "spec.selector: Invalid"},

		"recreate over a default":   {deployment(""), deployment(recreate), rolling},
		"recreate with a null":      {deployment(""), deployment("strategy: {type: Recreate, rollingUpdate: null}"), rolling},
		"recreate over a spelt one": {deployment(spelt), deployment(recreate), ""},

		"label in a claim template": {database, statefulSet("db", "v2", "1Gi"), "spec"},
		"service name":              {database, statefulSet("store", "v1", "1Gi"), "spec"},
		"same size in other units":  {database, statefulSet("db", "v1", "1024Mi"), ""},

		"made headless":        {service(""), service("clusterIP: None"), "spec.clusterIP: Invalid"},
		"made a node port":     {service(""), service("type: NodePort"), ""},
		"no more a node port":  {service("type: NodePort"), service(""), ""},
		"made external":        {service(""), service("type: ExternalName, externalName: a.example"), ""},
		"made dual stack":      {service(""), service("ipFamilyPolicy: RequireDualStack"), ""},
		"dual stack preferred": {service(preferDual), service(preferDual), ""},
		"node port chosen":     {nodePorts("{port: 80}"), nodePorts("{port: 80, nodePort: 30001}"), ""},
		"node port kept":       {nodePorts("{port: 80, nodePort: 30001}"), nodePorts("{port: 81, nodePort: 30001}"), ""},

		"job again":    {job("a"), job("a"), ""},
		"job template": {job("a"), job("b"), "spec.template: Invalid"},

		"claim grown":     {claim("1Gi", ""), claim("2Gi", ""), ""},
		"claim shrunk":    {claim("2Gi", ""), claim("1Gi", ""), "spec.resources.requests.storage: Forbidden"},
		"class set late":  {claim("1Gi", ""), claim("1Gi", "storageClassName: fast"), ""},
		"class changed":   {claim("1Gi", "storageClassName: slow"), claim("1Gi", "storageClassName: fast"), "spec: Forbidden"},
		"role reference":  {roleBinding("a"), roleBinding("b"), "roleRef: Invalid"},
		"frozen config":   {frozen("ConfigMap", "b"), frozen("ConfigMap", "c"), "data: Forbidden"},
		"frozen secret":   {frozen("Secret", "Yg=="), frozen("Secret", "Yw=="), "data: Forbidden"},
		"priority value":  {priorityClass("a", "value: 1"), priorityClass("a", "value: 2"), "value: "},
		"another version": {autoscaler("v1", "targetCPUUtilizationPercentage: 50"), autoscaler("v2", "minReplicas: 2"), ""},

		"pod again":            {pod(toleration), pod(toleration), ""},
		"pod spells defaults":  {pod(""), pod("serviceAccountName: default, priority: 0"), ""},
		"pod spells its class": {pod("priorityClassName: a"), pod("priorityClassName: a, priority: 7"), ""},
		"pod changed":          {pod(""), pod("hostNetwork: true"), "spec: Forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := apply(t, kube.Newest, test.updated, apiserver.Request{Stored: store(t, test.old)})
			requireAnswer(t, test.want, outcome)
			assert.Equal(t, test.want != "", outcome.Merged != nil)
		})
	}
}

func TestAServiceKeepsWhatItWasGiven(t *testing.T) {
	assert.Equal(t, "None", valueAt(store(t, service("clusterIP: None"), service("")), "spec.clusterIP"))
	stored := store(t, nodePorts("{port: 80, nodePort: 30001}"), nodePorts("{port: 80}"))
	assert.Equal(t, int64(30001), valueAt(stored, "spec.ports[0].nodePort"))
}

func TestAGrownClaimDoesNotShrink(t *testing.T) {
	stored := store(t, claim("1Gi", ""), claim("3Gi", ""))
	requireAnswer(t, "spec.resources.requests.storage", apply(t, kube.Newest, claim("2Gi", ""), apiserver.Request{Stored: stored}))
}

func TestAnotherManagersField(t *testing.T) {
	request := apiserver.Request{Stored: store(t, deployment("replicas: 1")), Manager: "helm"}
	outcome := apply(t, kube.Newest, deployment("replicas: 2"), request)
	assert.Equal(t, []apiserver.Conflict{{Field: ".spec.replicas", Manager: "crdgate"}}, outcome.Conflicts)

	request.Force = true
	assert.Equal(t, int64(2), valueAt(apply(t, kube.Newest, deployment("replicas: 2"), request).Stored, "spec.replicas"))
}

func TestStoredWithoutManagedFields(t *testing.T) {
	printed := func(text string) apiserver.Request {
		stored := store(t, text)
		unstructured.RemoveNestedField(stored, "metadata", "managedFields")
		unstructured.RemoveNestedField(stored, "status")
		return apiserver.Request{Stored: stored}
	}
	requireAnswer(t, "", apply(t, kube.Newest, deployment("replicas: 2"), printed(deployment("replicas: 1"))))
	requireAnswer(t, "", apply(t, kube.Newest, job("a"), printed(job("a"))))
	requireAnswer(t, "spec.template: Invalid", apply(t, kube.Newest, job("b"), printed(job("a"))))

	// Whoever owns the old limit, the update may well remove it.
	budget := func(spec string) string { return object("policy/v1", "PodDisruptionBudget", "spec: {"+spec+"}") }
	requireAnswer(t, "", apply(t, kube.Newest, budget("maxUnavailable: 1"), printed(budget("minAvailable: 1"))))
}

func TestStoredAsItWasWritten(t *testing.T) {
	for _, text := range []string{deployment(""), service(""), service("type: NodePort"), job("a"), pod(""), claim("1Gi", "")} {
		requireAnswer(t, "", apply(t, kube.Newest, text, apiserver.Request{Stored: parse(t, text)}))
	}
}

func TestStoredThatDoesNotDecode(t *testing.T) {
	outcome := apply(t, kube.Newest, claim("1Gi", ""), apiserver.Request{Stored: parse(t, claim("1GB", ""))})
	require.Len(t, outcome.Errors, 1)
	assert.Contains(t, outcome.Errors[0].Detail, "the stored object does not decode")
}
