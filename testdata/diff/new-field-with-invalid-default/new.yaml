apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.new-field-with-invalid-default.example.com
spec:
  group: new-field-with-invalid-default.example.com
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
            properties:
              size:
                type: integer
              mode:
                type: string
                enum:
                - Fast
                - Slow
                default: fast # want error invalid-default
