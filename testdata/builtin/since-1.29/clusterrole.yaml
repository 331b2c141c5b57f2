apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:monitor", labels: {example.com/aggregate: "true"}}
rules:
- {nonResourceURLs: [/metrics], verbs: [get]}
- {apiGroups: [""], resources: [nodes], verbs: [watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:all"}
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {example.com/aggregate: "true"}}]
