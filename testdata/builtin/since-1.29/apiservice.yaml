apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1alpha1.aggregated.example.com}
spec:
  group: aggregated.example.com
  version: v1alpha1
  groupPriorityMinimum: 1000
  versionPriority: 15
  caBundle: Y2VydA==
  service: {namespace: shop, name: absent, port: 443}
