apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.resources.example.com
spec:
  group: resources.example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
    - name: v1beta1
      served: false
      storage: false
      schema:
        openAPIV3Schema: {type: object}
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status:
              type: object
              properties:
                size: {type: integer}
            spec:
              type: object
              required: [size, mode]
              x-kubernetes-validations:
                - {rule: "!has(self.limit) || self.size <= self.limit", message: size must not exceed limit}
              properties:
                size: {type: integer, minimum: 1}
                limit: {type: integer, format: int32}
                ratio: {type: number, multipleOf: 0.5}
                mode: {type: string, enum: [Fast, Slow], default: Fast}
                note: {type: string, nullable: true, maxLength: 8}
                since: {type: string, format: date-time}
                port: {x-kubernetes-int-or-string: true}
                empty: {type: object}
                labels: {type: object, additionalProperties: {type: string, pattern: "^[a-z]+$"}}
                hosts: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                config:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    log: {type: object, properties: {level: {type: string}}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [number, protocol]
                  items:
                    type: object
                    required: [number]
                    properties:
                      number: {type: integer}
                      protocol: {type: string, default: TCP}
                target:
                  type: object
                  oneOf: [{required: [url]}, {required: [name]}]
                  properties:
                    url: {type: string}
                    name: {type: string}
    - name: v1beta2
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                colour: {type: string}
                shape: {type: string, default: round}
