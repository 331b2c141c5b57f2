apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.cel-rule-added.example.com
spec:
  group: cel-rule-added.example.com
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
    singular: widget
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
            required:
            - low
            - high
            x-kubernetes-validations:
            - rule: self.low <= self.high # want error validation-tightened
              message: low must not exceed high
            properties:
              low:
                type: integer
              high:
                type: integer
