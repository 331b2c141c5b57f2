---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    options.cozystack.io/fields: spec.applicationRef.kind:appkind,spec.vaultName:vault,spec.zones[]:zone
  name: schedules.snapshots.example.com
spec:
  group: snapshots.example.com
  names:
    kind: Schedule
    listKind: ScheduleList
    plural: schedules
    singular: schedule
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Schedule takes snapshots at intervals.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ScheduleSpec is the desired state of a Schedule.
            properties:
              applicationRef:
                description: The application whose data is copied.
                properties:
                  apiGroup:
                    description: |-
                      APIGroup is the group for the resource being referenced.
                      If APIGroup is not specified, the specified Kind must be in the core API group.
                      For any other third-party types, APIGroup is required.
                    type: string
                  kind:
                    description: Kind is the type of resource being referenced
                    type: string
                  name:
                    description: Name is the name of resource being referenced
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-map-type: atomic
              cron:
                description: When to run, in cron format.
                maxLength: 64
                type: string
              vaultName:
                description: The vault that keeps the copy. A snapshot may name one
                  that no longer exists.
                type: string
              zones:
                description: The zones that get a replica.
                items:
                  description: Zone is a failure domain.
                  type: string
                type: array
            required:
            - applicationRef
            - cron
            - vaultName
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
