# Objects that some supported release refuses or trims, and another does not.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
  serviceName: Not_A_Label
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}], dnsPolicy: Sometimes}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}], restartPolicy: Never}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}], activeDeadlineSeconds: 1}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [Often]}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}], restartPolicy: Never}}
  managedBy: example.com/queue
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}], restartPolicy: Never}}
  completionMode: Indexed
  completions: 2
  successPolicy: {rules: [{succeededCount: 1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}], restartPolicy: Never}}
  scheduling: {schedulingPolicy: {basic: {}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: sample}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
  maxReplicas: 2
  behavior: {scaleUp: {tolerance: 50m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: sample}
spec:
  scaleTargetRef: {kind: Deployment, name: app}
  maxReplicas: 2
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: sample}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
  maxReplicas: 2
  minReplicas: 0
  metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: "1"}}}]
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  ports: [{port: 80}]
  trafficDistribution: PreferClose
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  ports: [{port: 80}]
  trafficDistribution: PreferSameNode
---
apiVersion: v1
kind: Service
metadata: {name: 1st}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  ports: [{port: 80}]
  externalIPs: [010.0.0.1]
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  type: LoadBalancer
  ports: [{port: 10250}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: sample}
spec:
  podSelector: {}
  ingress: [{from: [{ipBlock: {cidr: 10.0.0.1/8}}]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  volumeAttributesClassName: fast
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {kind: PersistentVolumeClaim, name: a, namespace: other}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: sample}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: example.com, volumeHandle: a}
  volumeAttributesClassName: fast
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: sample}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  hostPath: {path: /data}
  volumeAttributesClassName: Not a name
---
apiVersion: v1
kind: Node
metadata: {name: sample}
spec:
  podPreemptionPolicy: {disableResizePreemption: [example.com/a]}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sample}
spec:
  strategy: OldestEmulationVersion
  preferredHolder: a
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: sample}
addressType: IPv4
endpoints: [{addresses: [10.0.0.1], hints: {forNodes: [{name: a}]}}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: sample}
spec:
  nodeAllocatableUpdatePeriodSeconds: 60
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: sample}
spec:
  preventPodSchedulingIfMissing: true
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: sample}
spec:
  tokenRequests: [{audience: a}]
  serviceAccountTokenInSecrets: true
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: sample}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 0, limitResponse: {type: Reject}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: sample}
webhooks:
- name: a.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: a, namespace: default}}
  matchConditions: [{name: a, expression: "isIP('10.0.0.1')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: sample}
webhooks:
- name: a.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: a, namespace: default}}
  matchConditions: [{name: a, expression: "isSemver('1.0.0')"}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: sample}
spec:
  extendedResourceName: example.com/gpu
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec:
  devices:
    requests:
    - {name: a, exactly: {deviceClassName: a, capacity: {requests: {memory: 1Gi}}}}
    - {name: b, firstAvailable: [{name: a, deviceClassName: a, capacity: {requests: {memory: 1Gi}}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec:
  devices:
    requests:
    - {name: a, exactly: {deviceClassName: a, tolerations: [{operator: Exists}]}}
    - {name: b, firstAvailable: [{name: a, deviceClassName: a, tolerations: [{operator: Exists}]}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec:
  devices:
    requests:
    - {name: a, exactly: {deviceClassName: a, derivedAttributes: [{name: example.com/a, expression: "1"}]}}
    - {name: b, firstAvailable: [{name: a, deviceClassName: a, derivedAttributes: [{name: example.com/a, expression: "1"}]}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec:
  devices: {requests: [{name: a, exactly: {deviceClassName: a}}], constraints: [{distinctAttribute: example.com/a}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec:
  devices: {requests: [{name: a, exactly: {deviceClassName: a}}], constraints: [{distinctAttribute: not a name}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec:
  devices: {requests: [{name: a, exactly: {deviceClassName: a, tolerations: [{operator: Unknown}]}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: sample}
spec:
  spec:
    devices:
      requests:
      - {name: a, exactly: {deviceClassName: a, tolerations: [{operator: Exists}]}}
      - {name: b, firstAvailable: [{name: a, deviceClassName: a, tolerations: [{operator: Exists}]}]}
      constraints: [{distinctAttribute: example.com/a}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: sample}
spec:
  spec:
    devices: {requests: [{name: a, exactly: {deviceClassName: a, capacity: {requests: {memory: 1Gi}}}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: app, image: app, restartPolicy: Never}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, allowMultipleAllocations: true, capacity: {memory: {value: 1Gi, requestPolicy: {default: 1Gi}}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, bindsToNode: true, bindingConditions: [Ready], bindingFailureConditions: [Failed]}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, taints: [{key: a, effect: NoSchedule}]}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, consumesCounters: [{counterSet: a, counters: {a: {value: "1"}}}]}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, consumesCounters: [{counterSet: a, counters: {a: {value: "1"}}, compatibilityGroups: [a]}]}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  sharedCounters: [{name: a, counters: {a: {value: "1"}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  perDeviceNodeSelection: true
  devices:
  - {name: a, allNodes: true}
  - {name: b, nodeName: node}
  - {name: c, nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, attributes: {a: {bools: [true]}, b: {ints: [1]}, c: {strings: [a]}, d: {versions: [1.0.0]}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, nodeAllocatableResourceMappings: {cpu: {allocationMultiplier: "1"}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  devices: [{name: a, nodeAllocatableResources: {cpu: {mapping: {deviceMultiplier: "1"}}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  partitionTypeAttribute: example.com/a
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  nodeName: node
  skipNodeOperations: ["*"]
