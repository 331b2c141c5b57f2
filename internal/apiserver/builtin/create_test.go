package builtin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

func TestCreate(t *testing.T) {
	const local = "type: LoadBalancer, externalTrafficPolicy: Local"
	mounts := object("v1", "Pod", `spec: {volumes: [{name: a}], containers: [{name: app, image: app, volumeMounts: [
		{name: a, mountPath: /a, mountPropagation: None}, {name: a, mountPath: /b, mountPropagation: Both}]}]}`)
	for name, test := range map[string]struct{ object, want string }{
		"privileged":  {container("securityContext: {privileged: true}"), ""},
		"job":         {job("app"), ""},
		"no name":     {"{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}", "metadata.name: Required"},
		"revision":    {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, resourceVersion: b}}", "metadata.resourceVersion"},
		"uid":         {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: b}}", "metadata.uid: Invalid"},
		"no volume":   {container("volumeMounts: [{name: a, mountPath: /a}]"), "spec.containers[0].volumeMounts[0].name"},
		"api service": {object("apiregistration.k8s.io/v1", "APIService", "spec: {group: a.io}"), "metadata.name: Invalid"},

		"quantity": {container("resources: {limits: {memory: 1GB}}"), "spec.containers[0].resources.limits.memory: Invalid"},
		"fraction": {deployment("replicas: 1.5"), "spec.replicas: Invalid value: 1.5"},
		"overflow": {deployment("strategy: {rollingUpdate: {maxSurge: 4294967297}}"), "spec.strategy.rollingUpdate.maxSurge: Invalid"},
		"base64":   {object("v1", "Secret", "data: {tls.key: hunter2}"), "data[tls.key]: Invalid value: error decoding"},
		"time":     {object("coordination.k8s.io/v1", "Lease", "spec: {renewTime: today}"), `spec.renewTime: Invalid value: "today"`},

		"string data":   {object("v1", "Secret", "stringData: {a/b: c}"), "stringData[a/b]: Invalid"},
		"pod label":     {strings.ReplaceAll(deployment(""), "labels: {", "labels: {/: a, "), "spec.template.metadata"},
		"v1 autoscaler": {autoscaler("v1", "targetCPUUtilizationPercentage: 0"), "spec.targetCPUUtilizationPercentage"},
		"taint":         {object("v1", "Node", "spec: {taints: [{key: a, effect: Never}]}"), "spec.taints[0].effect"},
		"claim size":    {claim("0", ""), "spec.resources.requests[storage]: Invalid"},
		"second mount":  {mounts, "spec.containers[0].volumeMounts[1].mountPropagation: Unsupported"},
		"account alias": {pod("serviceAccount: A"), "spec.serviceAccount: Invalid"},

		"node port out of range": {nodePorts("{port: 80, nodePort: 9090}"), "spec.ports[0].nodePort: Invalid value: 9090: provided"},
		"node port twice": {
			nodePorts("{name: a, port: 80, nodePort: 30001}, {name: b, port: 81, nodePort: 30001}"), "spec.ports[1].nodePort: Invalid",
		},
		"node port for two protocols": {
			nodePorts("{name: a, port: 53, nodePort: 30001}, {name: b, port: 53, protocol: UDP, nodePort: 30001}"), "",
		},
		"health check":              {service(local), ""},
		"health check out of range": {service(local + ", healthCheckNodePort: 80"), "spec.healthCheckNodePort: Invalid value: 80"},
		"any IPv4":                  {service("clusterIP: 172.20.0.10"), ""},
		"any IPv6":                  {service("clusterIP: 'fd00::10'"), ""},
		"dual stack":                {service("ipFamilyPolicy: RequireDualStack"), ""},
		"malformed IP":              {service("clusterIP: none"), `spec.clusterIP: Invalid value: "none"`},
		"two families, one stack":   {service("ipFamilies: [IPv6, IPv4]"), "spec.ipFamilyPolicy: Invalid"},

		"binding with parameters": {
			object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding",
				"spec: {policyName: a, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}}"), "",
		},

		"priority alone":        {pod("priority: 5"), "spec.priority: Forbidden: the integer value of priority (5)"},
		"priority with a class": {pod("priority: 5, priorityClassName: five"), ""},
		"preemption alone":      {pod("preemptionPolicy: Never"), "spec.preemptionPolicy: Forbidden"},
		"overhead alone":        {pod("overhead: {cpu: 1}"), "spec.overhead: Forbidden"},
		"system class":          {priorityClass("system-mine", "value: 1"), "metadata.name: Forbidden"},
		"pod security label": {
			"{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {pod-security.kubernetes.io/enforce: strict}}}",
			"metadata.labels[pod-security.kubernetes.io/enforce]: Invalid",
		},
	} {
		t.Run(name, func(t *testing.T) {
			requireAnswer(t, test.want, apply(t, kube.Newest, test.object, apiserver.Request{}))
		})
	}
}

func TestAnErrorKeepsItsParts(t *testing.T) {
	errs := apply(t, kube.Newest, deployment("replicas: -1"), apiserver.Request{}).Errors
	require.Len(t, errs, 1)
	assert.Equal(t, field.ErrorTypeInvalid, errs[0].Type)
	assert.Equal(t, "minimum", errs[0].Origin)
	assert.EqualValues(t, -1, errs[0].BadValue)
}

func TestWhatOthersHaveTaken(t *testing.T) {
	other := func(spec string) apiserver.Request {
		return among(store(t, named("other", "v1", "Service", "spec: {"+spec+"}")))
	}
	fixed := other("type: NodePort, clusterIP: 10.0.0.1, ports: [{port: 80, nodePort: 30001}]")
	const allocated = "spec.ports[0].nodePort: Invalid value: 30001: provided port is already allocated"
	requireAnswer(t, allocated, apply(t, kube.Newest, nodePorts("{port: 80, nodePort: 30001}"), fixed))
	requireAnswer(t, "spec.clusterIP: Invalid", apply(t, kube.Newest, service("clusterIP: 10.0.0.1"), fixed))
	requireAnswer(t, "", apply(t, kube.Newest, nodePorts("{port: 80, nodePort: 30002}"), fixed))

	picked := store(t, named("other", "v1", "Service", "spec: {type: NodePort, ports: [{port: 80}]}"))
	assert.Greater(t, valueAt(picked, "spec.ports[0].nodePort"), int64(32767))
	requireAnswer(t, "", apply(t, kube.Newest, service("clusterIP: "+valueAt(picked, "spec.clusterIP").(string)), among(picked)))

	second := priorityClass("second", "value: 2, globalDefault: true")
	first := store(t, priorityClass("first", "value: 1, globalDefault: true"))
	requireAnswer(t, "globalDefault: Forbidden: PriorityClass first", apply(t, kube.Newest, second, among(first)))
	requireAnswer(t, "", apply(t, kube.Newest, second, among(store(t, priorityClass("first", "value: 1")))))
}

func TestStoredIsTheSameEveryTime(t *testing.T) {
	volume := object("v1", "PersistentVolume",
		"spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, hostPath: {path: /a}}")
	for _, text := range []string{job("app"), nodePorts("{port: 80}"), volume} {
		assert.Equal(t, store(t, text), store(t, text))
	}
	const fixed = "2000-01-01T00:00:00Z"
	stored := store(t, volume)
	assert.Equal(t, fixed, valueAt(stored, "metadata.creationTimestamp"))
	assert.Equal(t, fixed, valueAt(stored, "metadata.managedFields[0].time"))
	assert.Equal(t, fixed, valueAt(stored, "status.lastPhaseTransitionTime"))
	assert.Equal(t, "crdgate", valueAt(stored, "metadata.managedFields[0].manager"))

	stored = store(t, job("app"))
	selected := valueAt(stored, "spec.selector.matchLabels[batch.kubernetes.io/controller-uid]")
	assert.Equal(t, valueAt(stored, "metadata.uid"), selected)
}

func TestWarningsAndDroppedFields(t *testing.T) {
	outcome := apply(t, kube.Newest, pod("nodeSelector: {beta.kubernetes.io/os: linux}"), apiserver.Request{Namespace: "shop"})
	require.Len(t, outcome.Warnings, 1)
	assert.Contains(t, outcome.Warnings[0], "spec.nodeSelector[beta.kubernetes.io/os]: deprecated")
	assert.Equal(t, "shop", valueAt(outcome.Stored, "metadata.namespace"))
	assert.True(t, outcome.IgnoresStatus)
	assert.False(t, apply(t, kube.Newest, object("v1", "ConfigMap", ""), apiserver.Request{}).IgnoresStatus)

	gatedOff := claim("1Gi", "dataSourceRef: {kind: PersistentVolumeClaim, name: a, namespace: b}")
	assert.Equal(t, []string{"spec.dataSourceRef"}, apply(t, kube.Newest, gatedOff, apiserver.Request{}).Pruned)

	unused := service("sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}")
	assert.Equal(t, []string{"spec.sessionAffinityConfig"}, apply(t, kube.Newest, unused, apiserver.Request{}).Pruned)
	for _, nothingLost := range []string{
		service("sessionAffinityConfig: {clientIP: {}}, externalIPs: [], publishNotReadyAddresses: false, externalName: ''"),
		deployment("minReadySeconds: 0"),
		object("v1", "Secret", "stringData: {a: b}"),
	} {
		outcome := apply(t, kube.Newest, nothingLost, apiserver.Request{})
		require.Empty(t, outcome.Errors)
		assert.Empty(t, outcome.Pruned)
	}
}

func TestAnInt32WrapsAsOnARealServer(t *testing.T) {
	assert.Equal(t, int64(1), valueAt(store(t, deployment("replicas: 4294967297")), "spec.replicas"))
}
