package cluster

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"
)

const (
	rbacGroup        = "rbac.authorization.k8s.io"
	flowControlGroup = "flowcontrol.apiserver.k8s.io"
)

// presets are the roles, bindings and flow rules that an API server makes when it starts. They are not stored here,
// since only their names matter.
var presets = sync.OnceValue(func() map[ID]bool {
	ids := map[ID]bool{}
	add := func(group, kind, namespace, name string) {
		ids[ID{GroupKind: schema.GroupKind{Group: group, Kind: kind}, Namespace: namespace, Name: name}] = true
	}
	for _, role := range slices.Concat(bootstrappolicy.ClusterRoles(), bootstrappolicy.ControllerRoles()) {
		add(rbacGroup, "ClusterRole", "", role.Name)
	}
	for _, binding := range slices.Concat(bootstrappolicy.ClusterRoleBindings(), bootstrappolicy.ControllerRoleBindings()) {
		add(rbacGroup, "ClusterRoleBinding", "", binding.Name)
	}
	for namespace, roles := range bootstrappolicy.NamespaceRoles() {
		for _, role := range roles {
			add(rbacGroup, "Role", namespace, role.Name)
		}
	}
	for namespace, bindings := range bootstrappolicy.NamespaceRoleBindings() {
		for _, binding := range bindings {
			add(rbacGroup, "RoleBinding", namespace, binding.Name)
		}
	}
	for _, flow := range slices.Concat(bootstrap.MandatoryFlowSchemas, bootstrap.SuggestedFlowSchemas) {
		add(flowControlGroup, "FlowSchema", "", flow.Name)
	}
	levels := slices.Concat(bootstrap.MandatoryPriorityLevelConfigurations, bootstrap.SuggestedPriorityLevelConfigurations)
	for _, level := range levels {
		add(flowControlGroup, "PriorityLevelConfiguration", "", level.Name)
	}
	return ids
})

// HasPreset reports whether Kubernetes itself has made an object by now, in this cluster as in every other.
func (c *Cluster) HasPreset(id ID) bool {
	switch id.GroupKind.Group {
	case rbacGroup, flowControlGroup:
		var isPreset bool
		// The policy reads feature gates.
		c.options.Version.Emulate(func() { isPreset = presets()[id] })
		return isPreset
	case "":
		isInEach := id.GroupKind == ServiceAccountKind && id.Name == "default" ||
			id.GroupKind.Kind == "ConfigMap" && id.Name == "kube-root-ca.crt"
		return isInEach && c.Get(ID{GroupKind: NamespaceKind, Name: id.Namespace}) != nil
	}
	return false
}
