apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names:
    kind: Widget
    plural: widgets
  scope: Namespaced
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
              l:
                type: array
                items:
                  type: object
                  properties:
                    a:
                      type: string
                      minLength: 1 # want error validation-tightened
              n:
                type: integer
          status:
            type: object
            properties:
              phase:
                type: string
    subresources:
      status: {}
