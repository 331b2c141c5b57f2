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
              steps:
                type: array
                items:
                  type: object
                  properties:
                    kind:
                      type: string
                      enum:
                      - Copy
                      - Move
                      - Pack
                      - Sign
                      - Scan
                      - Ship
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
                    sign:
                      type: object
                      properties:
                        note:
                          type: string
                    scan:
                      type: object
                      properties:
                        note:
                          type: string
                    ship:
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
                  - rule: '!(has(self.sign) && self.kind != ''Sign'')'
                  - rule: '!(!has(self.sign) && self.kind == ''Sign'')'
                  - rule: '!(has(self.scan) && self.kind != ''Scan'')'
                  - rule: '!(!has(self.scan) && self.kind == ''Scan'')'
                  - rule: '!(has(self.ship) && self.kind != ''Ship'')'
                  - rule: '!(!has(self.ship) && self.kind == ''Ship'')'
                maxItems: 16
                x-kubernetes-validations:
                - rule: self.filter(s, s.kind == 'Sign').size() <= 1 # want error validation-tightened
