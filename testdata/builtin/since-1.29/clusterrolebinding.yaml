apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "shop:monitor"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "shop:monitor"}
subjects:
- {kind: ServiceAccount, name: agent, namespace: shop}
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: auditor}
