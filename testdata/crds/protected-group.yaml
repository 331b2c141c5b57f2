apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: # want error invalid-crd
  name: widgets.example.k8s.io
spec:
  group: example.k8s.io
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
                size: {type: integer}
