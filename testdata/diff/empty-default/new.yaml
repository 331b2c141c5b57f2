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
              from:
                type: object
                properties:
                  name:
                    type: string
                    default: '' # want warning default-changed
              to:
                type: object
                properties:
                  name:
                    type: string
                    default: '' # want warning default-changed
              via:
                type: object
                properties:
                  name:
                    type: string
                    default: '' # want warning default-changed
  - name: v1beta1
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              from:
                type: object
                properties:
                  name:
                    type: string
                    default: '' # want warning default-changed
              to:
                type: object
                properties:
                  name:
                    type: string
                    default: '' # want warning default-changed
              via:
                type: object
                properties:
                  name:
                    type: string
                    default: '' # want warning default-changed
