---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    options.cozystack.io/fields: spec.snapshotRef.name:snapshot,spec.storageClasses.*:storageclass
  name: rollbacks.snapshots.example.com
spec:
  group: snapshots.example.com
  names:
    kind: Rollback
    listKind: RollbackList
    plural: rollbacks
    singular: rollback
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Rollback restores an application from a snapshot.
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
            description: RollbackSpec is the desired state of a Rollback.
            properties:
              snapshotRef:
                description: The snapshot to restore.
                properties:
                  name:
                    default: ""
                    description: |-
                      Name of the referent.
                      This field is effectively required, but due to backwards compatibility is
                      allowed to be empty. Instances of this type with an empty value here are
                      almost certainly wrong.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                    type: string
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: snapshotRef is immutable
                  rule: self == oldSelf
              storageClasses:
                additionalProperties:
                  type: string
                description: The storage class of each restored volume, by volume
                  name.
                type: object
            required:
            - snapshotRef
            type: object
          status:
            description: JobStatus is how far a job has come.
            properties:
              phase:
                enum:
                - Pending
                - Running
                - Succeeded
                - Failed
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
