apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: shop}
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration: {name: workload-low}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: shop, name: web}}]
    resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: [shop]}]
    nonResourceRules: [{verbs: [get], nonResourceURLs: [/healthz]}]
