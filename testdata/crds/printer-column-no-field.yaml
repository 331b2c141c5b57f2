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
      additionalPrinterColumns:
        - {name: Typo, type: string, jsonPath: '.spec.sise'} # want warning printer-column
        - {name: Absent, type: string, jsonPath: '.status.phase'} # want warning printer-column
        - {name: Scalar, type: string, jsonPath: '.spec.size.unit'} # want warning printer-column
        - {name: List, type: string, jsonPath: '.spec.parts.name'} # want warning printer-column
        - {name: Item, type: string, jsonPath: '.spec.parts[?(@.name=="a")].nam'} # want warning printer-column
        - {name: Size, type: string, jsonPath: '.spec.size'}
        - {name: First, type: string, jsonPath: '.spec.parts[0].name'}
        - {name: Filter, type: string, jsonPath: '.spec.parts[?(@.other=="a")].name'}
        - {name: Age, type: string, jsonPath: '.metadata.creationTimestamp'}
        - {name: Map, type: string, jsonPath: '.spec.limits.cpu'}
        - {name: Free, type: string, jsonPath: '.spec.free.a.b'}
        - {name: Embedded, type: string, jsonPath: '.spec.template.metadata.name'}
        - {name: Anywhere, type: string, jsonPath: '..name'}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                parts: {type: array, items: {type: object, properties: {name: {type: string}}}}
                limits: {type: object, additionalProperties: {type: string}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template: {type: object, x-kubernetes-embedded-resource: true, properties: {data: {type: string}}}
