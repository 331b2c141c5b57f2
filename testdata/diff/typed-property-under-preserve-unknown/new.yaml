apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.typed-property-under-preserve-unknown.example.com
spec:
  group: typed-property-under-preserve-unknown.example.com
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
              config:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  timeout:
                    type: integer # want error validation-tightened
