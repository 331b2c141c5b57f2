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
              hosts:
                type: array
                items:
                  type: object
                  properties:
                    ip:
                      type: string
                    note:
                      type: string
                  required:
                  - ip # want error validation-tightened
                x-kubernetes-list-type: map # want error validation-tightened
                x-kubernetes-list-map-keys:
                - ip
