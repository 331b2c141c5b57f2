apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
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
                sources:
                  type: array
                  items:
                    type: object
                    properties:
                      file: {type: string}
                      url: {type: string}
                    x-kubernetes-validations:
                      - rule: "(has(self.file) && !has(self.url)) || (!has(self.file) && has(self.url)) || self.file == self.url" # want error cel-cost
