apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.stored-version-removed.example.com
spec:
  group: stored-version-removed.example.com
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
    singular: widget
  versions: # want error update-refused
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
