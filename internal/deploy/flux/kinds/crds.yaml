---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: alerts.notification.toolkit.fluxcd.io
spec:
  group: notification.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-notifications
    kind: Alert
    listKind: AlertList
    plural: alerts
    singular: alert
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta3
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
              eventMetadata:
                additionalProperties:
                  type: string
                type: object
              eventSeverity:
                default: info
                enum:
                - info
                - error
                type: string
              eventSources:
                items:
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      enum:
                      - Bucket
                      - GitRepository
                      - Kustomization
                      - HelmRelease
                      - HelmChart
                      - HelmRepository
                      - ImageRepository
                      - ImagePolicy
                      - ImageUpdateAutomation
                      - OCIRepository
                      - ArtifactGenerator
                      - ExternalArtifact
                      type: string
                    matchLabels:
                      additionalProperties:
                        type: string
                      type: object
                    name:
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              exclusionList:
                items:
                  type: string
                type: array
              inclusionList:
                items:
                  type: string
                type: array
              providerRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              summary:
                maxLength: 255
                type: string
              suspend:
                type: boolean
            required:
            - eventSources
            - providerRef
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: artifactgenerators.source.extensions.fluxcd.io
spec:
  group: source.extensions.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: ArtifactGenerator
    listKind: ArtifactGeneratorList
    plural: artifactgenerators
    shortNames:
    - ag
    singular: artifactgenerator
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1beta1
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
              artifacts:
                items:
                  properties:
                    copy:
                      items:
                        properties:
                          exclude:
                            items:
                              maxLength: 1024
                              type: string
                            maxItems: 100
                            type: array
                          from:
                            maxLength: 1024
                            minLength: 1
                            pattern: ^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)/(.*)$
                            type: string
                          strategy:
                            enum:
                            - Overwrite
                            - Merge
                            - Extract
                            type: string
                          to:
                            maxLength: 1024
                            minLength: 1
                            pattern: ^@artifact/([^/]{0,1}|[^./][^/]|[.][^./]|[^/]{3,})(/([^/]{0,1}|[^./][^/]|[.][^./]|[^/]{3,}))*$
                            type: string
                        required:
                        - from
                        - to
                        type: object
                      minItems: 1
                      type: array
                    name:
                      maxLength: 253
                      minLength: 1
                      type: string
                    originRevision:
                      maxLength: 64
                      pattern: ^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)$
                      type: string
                    revision:
                      maxLength: 64
                      pattern: ^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)$
                      type: string
                  required:
                  - copy
                  - name
                  type: object
                maxItems: 1000
                minItems: 1
                type: array
              commonMetadata:
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                type: object
              pathPattern:
                maxLength: 1024
                pattern: ^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)/(.*)$
                type: string
              sources:
                items:
                  properties:
                    alias:
                      maxLength: 63
                      pattern: ^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$
                      type: string
                    kind:
                      enum:
                      - Bucket
                      - GitRepository
                      - OCIRepository
                      - HelmChart
                      - ExternalArtifact
                      type: string
                    name:
                      maxLength: 253
                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                      type: string
                    namespace:
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - alias
                  - kind
                  - name
                  type: object
                maxItems: 1000
                minItems: 1
                type: array
            required:
            - artifacts
            - sources
            type: object
            x-kubernetes-validations:
            - message: artifact names must be valid Kubernetes object names when pathPattern
                is not set
              rule: has(self.pathPattern) && size(self.pathPattern) > 0 || self.artifacts.all(a,
                a.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'))
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              inventory:
                items:
                  properties:
                    digest:
                      type: string
                    filename:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - digest
                  - filename
                  - name
                  - namespace
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedSourcesDigest:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: buckets.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: Bucket
    listKind: BucketList
    plural: buckets
    singular: bucket
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.endpoint
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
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
              bucketName:
                type: string
              certSecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              endpoint:
                type: string
              ignore:
                type: string
              insecure:
                type: boolean
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              prefix:
                type: string
              provider:
                default: generic
                enum:
                - generic
                - aws
                - gcp
                - azure
                type: string
              proxySecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              region:
                type: string
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                type: string
              sts:
                properties:
                  certSecretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                  endpoint:
                    pattern: ^(http|https)://.*$
                    type: string
                  provider:
                    enum:
                    - aws
                    - ldap
                    type: string
                  secretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                required:
                - endpoint
                - provider
                type: object
              suspend:
                type: boolean
              timeout:
                default: 60s
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                type: string
            required:
            - bucketName
            - endpoint
            - interval
            type: object
            x-kubernetes-validations:
            - message: STS configuration is only supported for the 'aws' and 'generic'
                Bucket providers
              rule: self.provider == 'aws' || self.provider == 'generic' || !has(self.sts)
            - message: '''aws'' is the only supported STS provider for the ''aws''
                Bucket provider'
              rule: self.provider != 'aws' || !has(self.sts) || self.sts.provider
                == 'aws'
            - message: '''ldap'' is the only supported STS provider for the ''generic''
                Bucket provider'
              rule: self.provider != 'generic' || !has(self.sts) || self.sts.provider
                == 'ldap'
            - message: spec.sts.secretRef is not required for the 'aws' STS provider
              rule: '!has(self.sts) || self.sts.provider != ''aws'' || !has(self.sts.secretRef)'
            - message: spec.sts.certSecretRef is not required for the 'aws' STS provider
              rule: '!has(self.sts) || self.sts.provider != ''aws'' || !has(self.sts.certSecretRef)'
            - message: ServiceAccountName is not supported for the 'generic' Bucket
                provider
              rule: self.provider != 'generic' || !has(self.serviceAccountName)
            - message: cannot set both .spec.secretRef and .spec.serviceAccountName
              rule: '!has(self.secretRef) || !has(self.serviceAccountName)'
          status:
            default:
              observedGeneration: -1
            properties:
              artifact:
                properties:
                  digest:
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  revision:
                    type: string
                  size:
                    format: int64
                    type: integer
                  url:
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedIgnore:
                type: string
              url:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: externalartifacts.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: ExternalArtifact
    listKind: ExternalArtifactList
    plural: externalartifacts
    shortNames:
    - ea
    singular: externalartifact
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .spec.sourceRef.name
      name: Source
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
              sourceRef:
                properties:
                  apiVersion:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                required:
                - kind
                - name
                type: object
            type: object
          status:
            properties:
              artifact:
                properties:
                  digest:
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  revision:
                    type: string
                  size:
                    format: int64
                    type: integer
                  url:
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: gitrepositories.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: GitRepository
    listKind: GitRepositoryList
    plural: gitrepositories
    shortNames:
    - gitrepo
    singular: gitrepository
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.url
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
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
              ignore:
                type: string
              include:
                items:
                  properties:
                    fromPath:
                      type: string
                    repository:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    toPath:
                      type: string
                  required:
                  - repository
                  type: object
                type: array
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              provider:
                enum:
                - generic
                - aws
                - azure
                - github
                type: string
              proxySecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              recurseSubmodules:
                type: boolean
              ref:
                properties:
                  branch:
                    type: string
                  commit:
                    type: string
                  name:
                    type: string
                  semver:
                    type: string
                  tag:
                    type: string
                type: object
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                type: string
              sparseCheckout:
                items:
                  type: string
                type: array
              suspend:
                type: boolean
              timeout:
                default: 60s
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                type: string
              url:
                pattern: ^(http|https|ssh)://.*$
                type: string
              verify:
                properties:
                  mode:
                    default: HEAD
                    enum:
                    - head
                    - HEAD
                    - Tag
                    - TagAndHEAD
                    type: string
                  secretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
            required:
            - interval
            - url
            type: object
            x-kubernetes-validations:
            - message: serviceAccountName can only be set when provider is 'azure'
                or 'aws'
              rule: '!has(self.serviceAccountName) || (has(self.provider) && (self.provider
                == ''azure'' || self.provider == ''aws''))'
          status:
            default:
              observedGeneration: -1
            properties:
              artifact:
                properties:
                  digest:
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  revision:
                    type: string
                  size:
                    format: int64
                    type: integer
                  url:
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              includedArtifacts:
                items:
                  properties:
                    digest:
                      pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                      type: string
                    lastUpdateTime:
                      format: date-time
                      type: string
                    metadata:
                      additionalProperties:
                        type: string
                      type: object
                    path:
                      type: string
                    revision:
                      type: string
                    size:
                      format: int64
                      type: integer
                    url:
                      type: string
                  required:
                  - digest
                  - lastUpdateTime
                  - path
                  - revision
                  - url
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedIgnore:
                type: string
              observedInclude:
                items:
                  properties:
                    fromPath:
                      type: string
                    repository:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    toPath:
                      type: string
                  required:
                  - repository
                  type: object
                type: array
              observedRecurseSubmodules:
                type: boolean
              observedSparseCheckout:
                items:
                  type: string
                type: array
              sourceVerificationMode:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: helmcharts.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: HelmChart
    listKind: HelmChartList
    plural: helmcharts
    shortNames:
    - hc
    singular: helmchart
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.chart
      name: Chart
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .spec.sourceRef.kind
      name: Source Kind
      type: string
    - jsonPath: .spec.sourceRef.name
      name: Source Name
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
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
              chart:
                type: string
              ignoreMissingValuesFiles:
                type: boolean
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              reconcileStrategy:
                default: ChartVersion
                enum:
                - ChartVersion
                - Revision
                type: string
              sourceRef:
                properties:
                  apiVersion:
                    type: string
                  kind:
                    enum:
                    - HelmRepository
                    - GitRepository
                    - Bucket
                    type: string
                  name:
                    type: string
                required:
                - kind
                - name
                type: object
              suspend:
                type: boolean
              valuesFiles:
                items:
                  type: string
                type: array
              verify:
                properties:
                  matchOIDCIdentity:
                    items:
                      properties:
                        issuer:
                          type: string
                        subject:
                          type: string
                      required:
                      - issuer
                      - subject
                      type: object
                    type: array
                  provider:
                    default: cosign
                    enum:
                    - cosign
                    - notation
                    type: string
                  secretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                required:
                - provider
                type: object
              version:
                default: '*'
                type: string
            required:
            - chart
            - interval
            - sourceRef
            type: object
            x-kubernetes-validations:
            - message: spec.verify is only supported when spec.sourceRef.kind is 'HelmRepository'
              rule: '!has(self.verify) || self.sourceRef.kind == ''HelmRepository'''
          status:
            default:
              observedGeneration: -1
            properties:
              artifact:
                properties:
                  digest:
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  revision:
                    type: string
                  size:
                    format: int64
                    type: integer
                  url:
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedChartName:
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedSourceArtifactRevision:
                type: string
              observedValuesFiles:
                items:
                  type: string
                type: array
              url:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: helmreleases.helm.toolkit.fluxcd.io
spec:
  group: helm.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-appliers
    kind: HelmRelease
    listKind: HelmReleaseList
    plural: helmreleases
    shortNames:
    - hr
    singular: helmrelease
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v2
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
              chart:
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  spec:
                    properties:
                      chart:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      ignoreMissingValuesFiles:
                        type: boolean
                      interval:
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        type: string
                      reconcileStrategy:
                        default: ChartVersion
                        enum:
                        - ChartVersion
                        - Revision
                        type: string
                      sourceRef:
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            enum:
                            - HelmRepository
                            - GitRepository
                            - Bucket
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      valuesFiles:
                        items:
                          type: string
                        type: array
                      verify:
                        properties:
                          provider:
                            default: cosign
                            enum:
                            - cosign
                            - notation
                            type: string
                          secretRef:
                            properties:
                              name:
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - provider
                        type: object
                      version:
                        default: '*'
                        type: string
                    required:
                    - chart
                    - sourceRef
                    type: object
                required:
                - spec
                type: object
              chartRef:
                properties:
                  apiVersion:
                    type: string
                  kind:
                    enum:
                    - OCIRepository
                    - HelmChart
                    - ExternalArtifact
                    type: string
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              commonMetadata:
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                type: object
              dependsOn:
                items:
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                    readyExpr:
                      type: string
                  required:
                  - name
                  type: object
                type: array
              driftDetection:
                properties:
                  ignore:
                    items:
                      properties:
                        paths:
                          items:
                            type: string
                          type: array
                        target:
                          properties:
                            annotationSelector:
                              type: string
                            group:
                              type: string
                            kind:
                              type: string
                            labelSelector:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            version:
                              type: string
                          type: object
                      required:
                      - paths
                      type: object
                    type: array
                  mode:
                    enum:
                    - enabled
                    - warn
                    - disabled
                    type: string
                type: object
              healthCheckExprs:
                items:
                  properties:
                    apiVersion:
                      type: string
                    current:
                      type: string
                    failed:
                      type: string
                    inProgress:
                      type: string
                    kind:
                      type: string
                  required:
                  - apiVersion
                  - current
                  type: object
                type: array
              install:
                properties:
                  crds:
                    enum:
                    - Skip
                    - Create
                    - CreateReplace
                    type: string
                  createNamespace:
                    type: boolean
                  disableHooks:
                    type: boolean
                  disableOpenAPIValidation:
                    type: boolean
                  disableSchemaValidation:
                    type: boolean
                  disableTakeOwnership:
                    type: boolean
                  disableWait:
                    type: boolean
                  disableWaitForJobs:
                    type: boolean
                  remediation:
                    properties:
                      ignoreTestFailures:
                        type: boolean
                      remediateLastFailure:
                        type: boolean
                      retries:
                        type: integer
                    type: object
                  replace:
                    type: boolean
                  serverSideApply:
                    type: boolean
                  skipCRDs:
                    type: boolean
                  strategy:
                    properties:
                      name:
                        enum:
                        - RemediateOnFailure
                        - RetryOnFailure
                        type: string
                      retryInterval:
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        type: string
                    required:
                    - name
                    type: object
                    x-kubernetes-validations:
                    - message: .retryInterval cannot be set when .name is 'RemediateOnFailure'
                      rule: '!has(self.retryInterval) || self.name != ''RemediateOnFailure'''
                  timeout:
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                type: object
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              kubeConfig:
                properties:
                  configMapRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                  secretRef:
                    properties:
                      key:
                        type: string
                      name:
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: exactly one of spec.kubeConfig.configMapRef or spec.kubeConfig.secretRef
                    must be specified
                  rule: has(self.configMapRef) || has(self.secretRef)
                - message: exactly one of spec.kubeConfig.configMapRef or spec.kubeConfig.secretRef
                    must be specified
                  rule: '!has(self.configMapRef) || !has(self.secretRef)'
              maxHistory:
                type: integer
              persistentClient:
                type: boolean
              postRenderStrategy:
                enum:
                - nohooks
                - combined
                - separate
                type: string
              postRenderers:
                items:
                  properties:
                    kustomize:
                      properties:
                        images:
                          items:
                            properties:
                              digest:
                                type: string
                              name:
                                type: string
                              newName:
                                type: string
                              newTag:
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        patches:
                          items:
                            properties:
                              patch:
                                type: string
                              target:
                                properties:
                                  annotationSelector:
                                    type: string
                                  group:
                                    type: string
                                  kind:
                                    type: string
                                  labelSelector:
                                    type: string
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                  version:
                                    type: string
                                type: object
                            required:
                            - patch
                            type: object
                          type: array
                      type: object
                  type: object
                type: array
              releaseName:
                maxLength: 53
                minLength: 1
                type: string
              rollback:
                properties:
                  cleanupOnFail:
                    type: boolean
                  disableHooks:
                    type: boolean
                  disableWait:
                    type: boolean
                  disableWaitForJobs:
                    type: boolean
                  force:
                    type: boolean
                  recreate:
                    type: boolean
                  serverSideApply:
                    enum:
                    - enabled
                    - disabled
                    - auto
                    type: string
                  timeout:
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                type: object
              serviceAccountName:
                maxLength: 253
                minLength: 1
                type: string
              storageNamespace:
                maxLength: 63
                minLength: 1
                type: string
              suspend:
                type: boolean
              targetNamespace:
                maxLength: 63
                minLength: 1
                type: string
              test:
                properties:
                  enable:
                    type: boolean
                  filters:
                    items:
                      properties:
                        exclude:
                          type: boolean
                        name:
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  ignoreFailures:
                    type: boolean
                  timeout:
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                type: object
              timeout:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              uninstall:
                properties:
                  deletionPropagation:
                    default: background
                    enum:
                    - background
                    - foreground
                    - orphan
                    type: string
                  disableHooks:
                    type: boolean
                  disableWait:
                    type: boolean
                  keepHistory:
                    type: boolean
                  timeout:
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                type: object
              upgrade:
                properties:
                  chartNameChangeStrategy:
                    enum:
                    - InPlaceUpdate
                    - Reinstall
                    type: string
                  cleanupOnFail:
                    type: boolean
                  crds:
                    enum:
                    - Skip
                    - Create
                    - CreateReplace
                    type: string
                  disableHooks:
                    type: boolean
                  disableOpenAPIValidation:
                    type: boolean
                  disableSchemaValidation:
                    type: boolean
                  disableTakeOwnership:
                    type: boolean
                  disableWait:
                    type: boolean
                  disableWaitForJobs:
                    type: boolean
                  force:
                    type: boolean
                  preserveValues:
                    type: boolean
                  remediation:
                    properties:
                      ignoreTestFailures:
                        type: boolean
                      remediateLastFailure:
                        type: boolean
                      retries:
                        type: integer
                      strategy:
                        enum:
                        - rollback
                        - uninstall
                        type: string
                    type: object
                  serverSideApply:
                    enum:
                    - enabled
                    - disabled
                    - auto
                    type: string
                  strategy:
                    properties:
                      name:
                        enum:
                        - RemediateOnFailure
                        - RetryOnFailure
                        type: string
                      retryInterval:
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        type: string
                    required:
                    - name
                    type: object
                    x-kubernetes-validations:
                    - message: .retryInterval can only be set when .name is 'RetryOnFailure'
                      rule: '!has(self.retryInterval) || self.name == ''RetryOnFailure'''
                  timeout:
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                type: object
              values:
                x-kubernetes-preserve-unknown-fields: true
              valuesFrom:
                items:
                  properties:
                    kind:
                      enum:
                      - Secret
                      - ConfigMap
                      type: string
                    literal:
                      type: boolean
                    name:
                      maxLength: 253
                      minLength: 1
                      type: string
                    optional:
                      type: boolean
                    targetPath:
                      maxLength: 250
                      pattern: ^([a-zA-Z0-9_\-.\\\/]|\[[0-9]{1,5}\])+$
                      type: string
                    valuesKey:
                      maxLength: 253
                      pattern: ^[\-._a-zA-Z0-9]+$
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              waitStrategy:
                properties:
                  name:
                    enum:
                    - poller
                    - legacy
                    type: string
                required:
                - name
                type: object
            required:
            - interval
            type: object
            x-kubernetes-validations:
            - message: either chart or chartRef must be set
              rule: (has(self.chart) && !has(self.chartRef)) || (!has(self.chart)
                && has(self.chartRef))
          status:
            default:
              observedGeneration: -1
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              failures:
                format: int64
                type: integer
              helmChart:
                type: string
              history:
                items:
                  properties:
                    action:
                      type: string
                    apiVersion:
                      type: string
                    appVersion:
                      type: string
                    chartName:
                      type: string
                    chartVersion:
                      type: string
                    configDigest:
                      type: string
                    deleted:
                      format: date-time
                      type: string
                    digest:
                      type: string
                    firstDeployed:
                      format: date-time
                      type: string
                    lastDeployed:
                      format: date-time
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    ociDigest:
                      type: string
                    status:
                      type: string
                    testHooks:
                      additionalProperties:
                        properties:
                          lastCompleted:
                            format: date-time
                            type: string
                          lastStarted:
                            format: date-time
                            type: string
                          phase:
                            type: string
                        type: object
                      type: object
                    version:
                      type: integer
                  required:
                  - chartName
                  - chartVersion
                  - configDigest
                  - digest
                  - firstDeployed
                  - lastDeployed
                  - name
                  - namespace
                  - status
                  - version
                  type: object
                type: array
              installFailures:
                format: int64
                type: integer
              inventory:
                properties:
                  entries:
                    items:
                      properties:
                        id:
                          type: string
                        v:
                          type: string
                      required:
                      - id
                      - v
                      type: object
                    type: array
                required:
                - entries
                type: object
              lastAttemptedConfigDigest:
                type: string
              lastAttemptedGeneration:
                format: int64
                type: integer
              lastAttemptedReleaseAction:
                enum:
                - install
                - upgrade
                type: string
              lastAttemptedReleaseActionDuration:
                type: string
              lastAttemptedRevision:
                type: string
              lastAttemptedRevisionDigest:
                type: string
              lastAttemptedValuesChecksum:
                type: string
              lastHandledForceAt:
                type: string
              lastHandledReconcileAt:
                type: string
              lastHandledResetAt:
                type: string
              lastReleaseRevision:
                type: integer
              observedCommonMetadataDigest:
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedPostRenderersDigest:
                type: string
              storageNamespace:
                maxLength: 63
                minLength: 1
                type: string
              upgradeFailures:
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: helmrepositories.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: HelmRepository
    listKind: HelmRepositoryList
    plural: helmrepositories
    shortNames:
    - helmrepo
    singular: helmrepository
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.url
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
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
              accessFrom:
                properties:
                  namespaceSelectors:
                    items:
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    type: array
                required:
                - namespaceSelectors
                type: object
              certSecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              insecure:
                type: boolean
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              passCredentials:
                type: boolean
              provider:
                default: generic
                enum:
                - generic
                - aws
                - azure
                - gcp
                type: string
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              suspend:
                type: boolean
              timeout:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                type: string
              type:
                enum:
                - default
                - oci
                type: string
              url:
                pattern: ^(http|https|oci)://.*$
                type: string
            required:
            - url
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              artifact:
                properties:
                  digest:
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  revision:
                    type: string
                  size:
                    format: int64
                    type: integer
                  url:
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                format: int64
                type: integer
              url:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: imagepolicies.image.toolkit.fluxcd.io
spec:
  group: image.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-images
    kind: ImagePolicy
    listKind: ImagePolicyList
    plural: imagepolicies
    shortNames:
    - imgpol
    - imagepol
    singular: imagepolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.latestRef.name
      name: Image
      type: string
    - jsonPath: .status.latestRef.tag
      name: Tag
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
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
              digestReflectionPolicy:
                default: Never
                enum:
                - Always
                - IfNotPresent
                - Never
                type: string
              filterTags:
                properties:
                  extract:
                    type: string
                  pattern:
                    type: string
                type: object
              imageRepositoryRef:
                properties:
                  name:
                    type: string
                  namespace:
                    type: string
                required:
                - name
                type: object
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              policy:
                properties:
                  alphabetical:
                    properties:
                      order:
                        default: asc
                        enum:
                        - asc
                        - desc
                        type: string
                    type: object
                  numerical:
                    properties:
                      order:
                        default: asc
                        enum:
                        - asc
                        - desc
                        type: string
                    type: object
                  semver:
                    properties:
                      range:
                        type: string
                    required:
                    - range
                    type: object
                type: object
              suspend:
                type: boolean
            required:
            - imageRepositoryRef
            - policy
            type: object
            x-kubernetes-validations:
            - message: spec.interval is only accepted when spec.digestReflectionPolicy
                is set to 'Always'
              rule: '!has(self.interval) || (has(self.digestReflectionPolicy) && self.digestReflectionPolicy
                == ''Always'')'
            - message: spec.interval must be set when spec.digestReflectionPolicy
                is set to 'Always'
              rule: has(self.interval) || !has(self.digestReflectionPolicy) || self.digestReflectionPolicy
                != 'Always'
          status:
            default:
              observedGeneration: -1
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              latestRef:
                properties:
                  digest:
                    type: string
                  name:
                    type: string
                  tag:
                    type: string
                required:
                - name
                - tag
                type: object
              observedGeneration:
                format: int64
                type: integer
              observedPreviousRef:
                properties:
                  digest:
                    type: string
                  name:
                    type: string
                  tag:
                    type: string
                required:
                - name
                - tag
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: imagerepositories.image.toolkit.fluxcd.io
spec:
  group: image.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-images
    kind: ImageRepository
    listKind: ImageRepositoryList
    plural: imagerepositories
    shortNames:
    - imgrepo
    - imagerepo
    singular: imagerepository
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.image
      name: Image
      type: string
    - jsonPath: .status.lastScanResult.tagCount
      name: Tags
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .status.lastScanResult.scanTime
      name: Last scan
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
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
              accessFrom:
                properties:
                  namespaceSelectors:
                    items:
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    type: array
                required:
                - namespaceSelectors
                type: object
              certSecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              exclusionList:
                default:
                - ^.*\.sig$
                items:
                  type: string
                maxItems: 25
                type: array
              image:
                type: string
              insecure:
                type: boolean
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              provider:
                default: generic
                enum:
                - generic
                - aws
                - azure
                - gcp
                type: string
              proxySecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                maxLength: 253
                type: string
              suspend:
                type: boolean
              timeout:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                type: string
            required:
            - image
            - interval
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              canonicalImageName:
                type: string
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              lastScanResult:
                properties:
                  latestTags:
                    items:
                      type: string
                    type: array
                  revision:
                    type: string
                  scanTime:
                    format: date-time
                    type: string
                  tagCount:
                    type: integer
                required:
                - tagCount
                type: object
              observedExclusionList:
                items:
                  type: string
                type: array
              observedGeneration:
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: imageupdateautomations.image.toolkit.fluxcd.io
spec:
  group: image.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-images
    kind: ImageUpdateAutomation
    listKind: ImageUpdateAutomationList
    plural: imageupdateautomations
    shortNames:
    - iua
    - imgupd
    - imgauto
    singular: imageupdateautomation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .status.lastAutomationRunTime
      name: Last run
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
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
              git:
                properties:
                  checkout:
                    properties:
                      ref:
                        properties:
                          branch:
                            type: string
                          commit:
                            type: string
                          name:
                            type: string
                          semver:
                            type: string
                          tag:
                            type: string
                        type: object
                    required:
                    - ref
                    type: object
                  commit:
                    properties:
                      author:
                        properties:
                          email:
                            type: string
                          name:
                            type: string
                        required:
                        - email
                        type: object
                      messageTemplate:
                        type: string
                      messageTemplateValues:
                        additionalProperties:
                          type: string
                        type: object
                      signingKey:
                        properties:
                          secretRef:
                            properties:
                              name:
                                type: string
                            required:
                            - name
                            type: object
                          type:
                            enum:
                            - gpg
                            - ssh
                            type: string
                        required:
                        - secretRef
                        type: object
                    required:
                    - author
                    type: object
                  push:
                    properties:
                      branch:
                        type: string
                      options:
                        additionalProperties:
                          type: string
                        type: object
                      refspec:
                        pattern: ^$|^[^+:]
                        type: string
                    type: object
                required:
                - commit
                type: object
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              policySelector:
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              sourceRef:
                properties:
                  apiVersion:
                    type: string
                  kind:
                    default: GitRepository
                    enum:
                    - GitRepository
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                required:
                - kind
                - name
                type: object
              suspend:
                type: boolean
              update:
                default:
                  strategy: Setters
                properties:
                  path:
                    type: string
                  strategy:
                    default: Setters
                    enum:
                    - Setters
                    type: string
                type: object
            required:
            - interval
            - sourceRef
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastAutomationRunTime:
                format: date-time
                type: string
              lastHandledReconcileAt:
                type: string
              lastPushCommit:
                type: string
              lastPushTime:
                format: date-time
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedPolicies:
                additionalProperties:
                  properties:
                    digest:
                      type: string
                    name:
                      type: string
                    tag:
                      type: string
                  required:
                  - name
                  - tag
                  type: object
                type: object
              observedSourceRevision:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: kustomizations.kustomize.toolkit.fluxcd.io
spec:
  group: kustomize.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-appliers
    kind: Kustomization
    listKind: KustomizationList
    plural: kustomizations
    shortNames:
    - ks
    singular: kustomization
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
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
              buildMetadata:
                items:
                  enum:
                  - originAnnotations
                  - transformerAnnotations
                  type: string
                type: array
              commonMetadata:
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                type: object
              components:
                items:
                  type: string
                type: array
              decryption:
                properties:
                  provider:
                    enum:
                    - sops
                    type: string
                  secretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                  serviceAccountName:
                    type: string
                required:
                - provider
                type: object
              deletionPolicy:
                enum:
                - MirrorPrune
                - Delete
                - WaitForTermination
                - Orphan
                type: string
              dependsOn:
                items:
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                    readyExpr:
                      type: string
                  required:
                  - name
                  type: object
                type: array
              force:
                default: false
                type: boolean
              healthCheckExprs:
                items:
                  properties:
                    apiVersion:
                      type: string
                    current:
                      type: string
                    failed:
                      type: string
                    inProgress:
                      type: string
                    kind:
                      type: string
                  required:
                  - apiVersion
                  - current
                  type: object
                type: array
              healthChecks:
                items:
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              ignore:
                items:
                  properties:
                    paths:
                      items:
                        type: string
                      type: array
                    target:
                      properties:
                        annotationSelector:
                          type: string
                        group:
                          type: string
                        kind:
                          type: string
                        labelSelector:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        version:
                          type: string
                      type: object
                  required:
                  - paths
                  type: object
                type: array
              ignoreMissingComponents:
                type: boolean
              images:
                items:
                  properties:
                    digest:
                      type: string
                    name:
                      type: string
                    newName:
                      type: string
                    newTag:
                      type: string
                  required:
                  - name
                  type: object
                type: array
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              kubeConfig:
                properties:
                  configMapRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                  secretRef:
                    properties:
                      key:
                        type: string
                      name:
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: exactly one of spec.kubeConfig.configMapRef or spec.kubeConfig.secretRef
                    must be specified
                  rule: has(self.configMapRef) || has(self.secretRef)
                - message: exactly one of spec.kubeConfig.configMapRef or spec.kubeConfig.secretRef
                    must be specified
                  rule: '!has(self.configMapRef) || !has(self.secretRef)'
              namePrefix:
                maxLength: 200
                minLength: 1
                type: string
              nameSuffix:
                maxLength: 200
                minLength: 1
                type: string
              patches:
                items:
                  properties:
                    patch:
                      type: string
                    target:
                      properties:
                        annotationSelector:
                          type: string
                        group:
                          type: string
                        kind:
                          type: string
                        labelSelector:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        version:
                          type: string
                      type: object
                  required:
                  - patch
                  type: object
                type: array
              path:
                type: string
              postBuild:
                properties:
                  substitute:
                    additionalProperties:
                      type: string
                    type: object
                  substituteFrom:
                    items:
                      properties:
                        kind:
                          enum:
                          - Secret
                          - ConfigMap
                          type: string
                        name:
                          maxLength: 253
                          minLength: 1
                          type: string
                        optional:
                          default: false
                          type: boolean
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  substituteStrategy:
                    enum:
                    - WithVariables
                    - Always
                    type: string
                type: object
              prune:
                type: boolean
              retryInterval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              serviceAccountName:
                type: string
              sourceRef:
                properties:
                  apiVersion:
                    type: string
                  kind:
                    enum:
                    - OCIRepository
                    - GitRepository
                    - Bucket
                    - ExternalArtifact
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                required:
                - kind
                - name
                type: object
              suspend:
                type: boolean
              targetNamespace:
                maxLength: 63
                minLength: 1
                type: string
              timeout:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              wait:
                type: boolean
            required:
            - interval
            - prune
            - sourceRef
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              history:
                items:
                  properties:
                    digest:
                      type: string
                    firstReconciled:
                      format: date-time
                      type: string
                    lastReconciled:
                      format: date-time
                      type: string
                    lastReconciledDuration:
                      type: string
                    lastReconciledStatus:
                      type: string
                    metadata:
                      additionalProperties:
                        type: string
                      type: object
                    totalReconciliations:
                      format: int64
                      type: integer
                  required:
                  - digest
                  - firstReconciled
                  - lastReconciled
                  - lastReconciledDuration
                  - lastReconciledStatus
                  - totalReconciliations
                  type: object
                type: array
              inventory:
                properties:
                  entries:
                    items:
                      properties:
                        id:
                          type: string
                        v:
                          type: string
                      required:
                      - id
                      - v
                      type: object
                    type: array
                required:
                - entries
                type: object
              lastAppliedOriginRevision:
                type: string
              lastAppliedRevision:
                type: string
              lastAttemptedRevision:
                type: string
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: ocirepositories.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-sources
    kind: OCIRepository
    listKind: OCIRepositoryList
    plural: ocirepositories
    shortNames:
    - ocirepo
    singular: ocirepository
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.url
      name: URL
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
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
              certSecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              ignore:
                type: string
              insecure:
                type: boolean
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              layerSelector:
                properties:
                  mediaType:
                    type: string
                  operation:
                    enum:
                    - extract
                    - copy
                    type: string
                type: object
              provider:
                default: generic
                enum:
                - generic
                - aws
                - azure
                - gcp
                type: string
              proxySecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              ref:
                properties:
                  digest:
                    type: string
                  semver:
                    type: string
                  semverFilter:
                    type: string
                  tag:
                    type: string
                type: object
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                type: string
              suspend:
                type: boolean
              timeout:
                default: 60s
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                type: string
              url:
                pattern: ^oci://.*$
                type: string
              verify:
                properties:
                  matchOIDCIdentity:
                    items:
                      properties:
                        issuer:
                          type: string
                        subject:
                          type: string
                      required:
                      - issuer
                      - subject
                      type: object
                    type: array
                  provider:
                    default: cosign
                    enum:
                    - cosign
                    - notation
                    type: string
                  secretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                  trustedRootSecretRef:
                    properties:
                      name:
                        type: string
                    required:
                    - name
                    type: object
                required:
                - provider
                type: object
            required:
            - interval
            - url
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              artifact:
                properties:
                  digest:
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  revision:
                    type: string
                  size:
                    format: int64
                    type: integer
                  url:
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedIgnore:
                type: string
              observedLayerSelector:
                properties:
                  mediaType:
                    type: string
                  operation:
                    enum:
                    - extract
                    - copy
                    type: string
                type: object
              url:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: providers.notification.toolkit.fluxcd.io
spec:
  group: notification.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-notifications
    kind: Provider
    listKind: ProviderList
    plural: providers
    singular: provider
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta3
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
              address:
                maxLength: 2048
                type: string
              certSecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              channel:
                maxLength: 2048
                type: string
              commitStatusExpr:
                type: string
              interval:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              proxy:
                maxLength: 2048
                pattern: ^(http|https)://.*$
                type: string
              proxySecretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                type: string
              suspend:
                type: boolean
              timeout:
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                type: string
              type:
                enum:
                - slack
                - discord
                - msteams
                - rocket
                - generic
                - generic-hmac
                - github
                - gitlab
                - gitea
                - giteapullrequestcomment
                - bitbucketserver
                - bitbucket
                - azuredevops
                - googlechat
                - googlepubsub
                - webex
                - sentry
                - azureeventhub
                - telegram
                - lark
                - matrix
                - opsgenie
                - alertmanager
                - grafana
                - githubdispatch
                - githubpullrequestcomment
                - gitlabmergerequestcomment
                - pagerduty
                - datadog
                - nats
                - zulip
                - otel
                type: string
              username:
                maxLength: 2048
                type: string
            required:
            - type
            type: object
            x-kubernetes-validations:
            - message: spec.commitStatusExpr is only supported for the 'github', 'gitlab',
                'gitea', 'bitbucketserver', 'bitbucket', 'azuredevops' provider types
              rule: self.type == 'github' || self.type == 'gitlab' || self.type ==
                'gitea' || self.type == 'bitbucketserver' || self.type == 'bitbucket'
                || self.type == 'azuredevops' || !has(self.commitStatusExpr)
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: receivers.notification.toolkit.fluxcd.io
spec:
  group: notification.toolkit.fluxcd.io
  names:
    categories:
    - all
    - fluxcd
    - fluxcd-notifications
    kind: Receiver
    listKind: ReceiverList
    plural: receivers
    singular: receiver
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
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
              events:
                items:
                  type: string
                type: array
              interval:
                default: 10m
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              oidcProviders:
                items:
                  properties:
                    audience:
                      type: string
                    issuerURL:
                      pattern: ^https?://
                      type: string
                    validations:
                      items:
                        properties:
                          expression:
                            type: string
                          message:
                            type: string
                        required:
                        - expression
                        - message
                        type: object
                      minItems: 1
                      type: array
                    variables:
                      items:
                        properties:
                          expression:
                            type: string
                          name:
                            type: string
                        required:
                        - expression
                        - name
                        type: object
                      type: array
                  required:
                  - issuerURL
                  - validations
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - issuerURL
                x-kubernetes-list-type: map
              resourceFilter:
                type: string
              resources:
                items:
                  properties:
                    apiVersion:
                      type: string
                    filter:
                      type: string
                    kind:
                      enum:
                      - Bucket
                      - GitRepository
                      - Kustomization
                      - HelmRelease
                      - HelmChart
                      - HelmRepository
                      - ImageRepository
                      - ImagePolicy
                      - ImageUpdateAutomation
                      - OCIRepository
                      - ArtifactGenerator
                      - ExternalArtifact
                      type: string
                    matchLabels:
                      additionalProperties:
                        type: string
                      type: object
                    name:
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              secretRef:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              suspend:
                type: boolean
              type:
                enum:
                - generic
                - generic-hmac
                - generic-oidc
                - github
                - gitlab
                - bitbucket
                - harbor
                - dockerhub
                - quay
                - gcr
                - nexus
                - acr
                - cdevents
                type: string
            required:
            - resources
            - type
            type: object
            x-kubernetes-validations:
            - message: generic-oidc receivers must define at least one oidcProvider
              rule: self.type != 'generic-oidc' || (has(self.oidcProviders) && size(self.oidcProviders)
                > 0)
            - message: oidcProviders can only be set when type is generic-oidc
              rule: self.type == 'generic-oidc' || !has(self.oidcProviders) || size(self.oidcProviders)
                == 0
            - message: secretRef cannot be set when type is generic-oidc
              rule: self.type != 'generic-oidc' || !has(self.secretRef)
            - message: secretRef is required when type is not generic-oidc
              rule: self.type == 'generic-oidc' || has(self.secretRef)
          status:
            default:
              observedGeneration: -1
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                format: int64
                type: integer
              webhookPath:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
