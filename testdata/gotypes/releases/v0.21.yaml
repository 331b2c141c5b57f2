---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    team: a
  name: widgets.releases.example.com
spec:
  group: releases.example.com
  names:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    shortNames:
    - wd
    singular: widget
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.tier
      name: Tier
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              first:
                type: string
              mode:
                enum:
                - Fast
                type: string
              name:
                type: string
                x-kubernetes-validations:
                - message: field is immutable
                  rule: self == oldSelf
              part:
                properties:
                  name:
                    type: string
                type: object
              policy:
                type: string
              probe:
                properties:
                  effect:
                    type: string
                  key:
                    type: string
                  operator:
                    type: string
                  tolerationSeconds:
                    format: int64
                    type: integer
                  value:
                    type: string
                type: object
              second:
                type: string
              size:
                anyOf:
                - type: integer
                - type: string
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              tags:
                items:
                  type: string
                type: array
              text:
                type: string
              third:
                type: string
              tier:
                enum:
                - gold
                - silver
                - tin
                maxLength: 8
                title: Tier
                type: string
              word:
                maxLength: 4
                type: string
            required:
            - name
            - part
            type: object
            x-kubernetes-validations:
            - message: at most one of the fields in [second third] may be set
              rule: '[has(self.second),has(self.third)].filter(x,x==true).size() <=
                1'
            - message: exactly one of the fields in [first second] must be set
              rule: '[has(self.first),has(self.second)].filter(x,x==true).size() ==
                1'
            - message: at least one of the fields in [third tier] must be set
              rule: '[has(self.third),has(self.tier)].filter(x,x==true).size() >=
                1'
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
