apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
  annotations:
    options.cozystack.io/fields: spec.tier:tiers,spec.tags[]:tags,spec.a\.b.*:x
    options.cozystack.io/source.tier: tiers
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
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
              properties:
                tier: {type: string}
                size: {type: integer}
                tags: {type: array, items: {type: string}}
                a.b: {type: object, additionalProperties: {type: string}}
