apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: widgets}
spec:
  policyName: widgets
  validationActions: [Deny, Audit]
  paramRef: {name: settings, namespace: shop, parameterNotFoundAction: Allow}
  matchResources: {namespaceSelector: {matchLabels: {team: shop}}}
