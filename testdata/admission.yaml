# What conformance/admission_test.go draws from. A namespace gets one of each of the first four, and a Pod of each of the rest.
labels:
  - {}
  - {}
  - {pod-security.kubernetes.io/enforce: baseline}
  - {pod-security.kubernetes.io/enforce: restricted}
  - {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.21}
  - {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.26}
policed: ["yes", "no"]
limits:
  - []
  - []
  - [{type: Container, max: {cpu: 500m, memory: 512Mi}}]
  - [{type: Container, min: {memory: 64Mi}, default: {cpu: 200m, memory: 256Mi}}]
  - [{type: Container, maxLimitRequestRatio: {cpu: 3}, defaultRequest: {cpu: 100m}, default: {cpu: 200m}}]
  - [{type: Pod, max: {memory: 1Gi}}, {type: PersistentVolumeClaim, max: {storage: 1Gi}}]
quotas:
  - {hard: {}}
  - {hard: {}}
  - {hard: {pods: 2}}
  - {hard: {requests.cpu: 500m, limits.memory: 1Gi}}
  - {hard: {requests.storage: 3Gi, count/jobs.batch: 0}}
  - {hard: {pods: 1}, scopes: [BestEffort]}
pod:
  - {}
  - {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}
  - {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, automountServiceAccountToken: false}
  - {securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}, volumes: [{name: a, emptyDir: {}}]}
  - {securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "1"}]}}
  - {hostPID: true}
  - {volumes: [{name: a, hostPath: {path: /var}}]}
  - {initContainers: [{name: first, image: example.com/first, resources: {limits: {cpu: 100m, memory: 128Mi}}}]}
container:
  - {}
  - {securityContext: {allowPrivilegeEscalation: false}}
  - {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
  - {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}}
  - {securityContext: {capabilities: {add: [NET_ADMIN]}}}
  - {ports: [{containerPort: 80, hostPort: 80}]}
  - {image: "other.example.com/app"}
resources:
  - {}
  - {limits: {cpu: 200m, memory: 256Mi}}
  - {limits: {cpu: 200m, memory: 256Mi}, requests: {cpu: 100m, memory: 128Mi}}
  - {limits: {cpu: 400m, memory: 512Mi}, requests: {cpu: 100m, memory: 32Mi}}
  - {limits: {cpu: "1", memory: 2Gi}}
  - {requests: {cpu: 300m}}
policies:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: conformance-pods}
    spec:
      paramKind: {apiVersion: v1, kind: ConfigMap}
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        namespaceSelector: {matchLabels: {policed: "yes"}}
      matchConditions: [{name: ordinary, expression: "!has(object.spec.hostPID)"}]
      variables: [{name: images, expression: "object.spec.containers.map(c, c.image)"}]
      validations:
        - {expression: "variables.images.all(image, image.startsWith(params.data.registry))"}
        - {expression: "object.spec.volumes.all(volume, !has(volume.hostPath))"}
        - {expression: "object.metadata.?labels.?marked.orValue('') != 'hostPort'"}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: conformance-pods}
    spec:
      policyName: conformance-pods
      validationActions: [Deny]
      paramRef: {name: conformance-pods, namespace: default, parameterNotFoundAction: Deny}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicy
    metadata: {name: conformance-pods}
    spec:
      reinvocationPolicy: Never
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        namespaceSelector: {matchLabels: {policed: "yes"}}
      matchConditions: [{name: ports, expression: "object.spec.containers.exists(c, has(c.ports))"}]
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'marked': 'hostPort'}}}"}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicyBinding
    metadata: {name: conformance-pods}
    spec: {policyName: conformance-pods}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: conformance-pods, namespace: default}, data: {registry: example.com/}}
