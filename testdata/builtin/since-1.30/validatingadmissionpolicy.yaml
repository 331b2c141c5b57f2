apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: widgets}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
    - {apiGroups: [hooks.example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}
  variables: [{name: size, expression: object.spec.size}]
  validations: [{expression: variables.size < 10, message: too large, reason: Invalid}]
  auditAnnotations: [{key: size, valueExpression: string(variables.size)}]
