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
              step:
                type: object
                properties:
                  kind:
                    type: string
                    enum: # want warning widened
                    - Copy
                    - Move
                    - Pack
                  copy:
                    type: object
                    properties:
                      note:
                        type: string
                  move:
                    type: object
                    properties:
                      note:
                        type: string
                  pack:
                    type: object
                    properties:
                      note:
                        type: string
                required:
                - kind
                x-kubernetes-validations:
                - rule: '!(has(self.copy) && self.kind != ''Copy'')'
                - rule: '!(!has(self.copy) && self.kind == ''Copy'')'
                - rule: '!(has(self.move) && self.kind != ''Move'')'
                - rule: '!(!has(self.move) && self.kind == ''Move'')'
                - rule: '!(has(self.pack) && self.kind != ''Pack'')'
                - rule: '!(!has(self.pack) && self.kind == ''Pack'')'
