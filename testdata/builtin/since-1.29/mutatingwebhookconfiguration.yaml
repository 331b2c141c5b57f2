apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
- name: default.hooks.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: NoneOnDryRun
  reinvocationPolicy: IfNeeded
  clientConfig: {url: "https://hooks.invalid/default"}
  objectSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}
  rules:
  - {apiGroups: [hooks.example.com], apiVersions: ["*"], operations: ["*"], resources: [widgets/status]}
