apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: plans.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Plan, plural: plans}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations: [{rule: has(self.class)}]
            properties:
              class: {type: string}
              hours: {type: array, items: {type: integer, maximum: 23}}
