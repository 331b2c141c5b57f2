apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
- name: validate.hooks.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Equivalent
  timeoutSeconds: 5
  clientConfig:
    caBundle: Y2VydA==
    service: {namespace: shop, name: hooks, path: /validate, port: 8443}
  namespaceSelector: {matchLabels: {team: shop}}
  matchConditions: [{name: named, expression: "object.metadata.name != 'skip'"}]
  rules:
  - {apiGroups: [hooks.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets], scope: Namespaced}
