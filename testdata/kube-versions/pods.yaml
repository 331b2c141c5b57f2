# Each document is laid over a valid Deployment's pod spec, and `container` over its one container.
# Between them and objects.yaml they have every field in the catalog, and each value that releases judge differently.
container: {resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]}
---
container: {restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]}
---
container: {restartPolicy: Never}
---
container: {env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: env, key: A}}}]}
volumes: [{name: v, emptyDir: {}}]
---
container: {env: [{name: "1 odd:name", value: a}]}
---
container: {livenessProbe: {grpc: {port: 80, mode: TLS}}}
---
container: {livenessProbe: {httpGet: {port: 80, protocol: HTTP2}}}
---
container: {lifecycle: {stopSignal: SIGUSR1}}
os: {name: linux}
---
container: {lifecycle: {preStop: {sleep: {seconds: 5}}}}
---
container: {lifecycle: {preStop: {sleep: {seconds: 0}}}}
---
container: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}
---
container: {securityContext: {procMount: Unmasked}}
---
container: {volumeMounts: [{name: v, mountPath: /v, readOnly: true, recursiveReadOnly: Enabled}]}
volumes: [{name: v, emptyDir: {}}]
---
container: {volumeMounts: [{name: v, mountPath: /v, bindMountOptions: [noexec]}]}
volumes: [{name: v, emptyDir: {}}]
---
container: {volumeDevices: [{name: v, devicePath: /dev/v}]}
volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]
hostUsers: false
---
container: {resources: {claims: [{name: gpu}]}}
resourceClaims: [{name: gpu, resourceClaimName: gpu}]
---
container: {resources: {claims: [{name: gpu, request: one}]}}
resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
---
resourceClaims: [{name: gpu, source: {resourceClaimName: gpu}}]
---
initContainers: [{name: sidecar, image: app, restartPolicy: Always}]
---
initContainers: [{name: setup, image: app, restartPolicy: OnFailure}]
---
initContainers: [{name: setup, image: app, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
---
hostUsers: false
---
hostnameOverride: other
---
resources: {limits: {cpu: "1"}}
---
evictionResponders: [{name: example.com/responder, priority: 1}]
---
schedulingGroup: {podGroupName: group}
---
workloadRef: {name: workload, podGroup: group}
---
securityContext: {appArmorProfile: {type: RuntimeDefault}}
---
securityContext: {seLinuxChangePolicy: Recursive}
---
securityContext: {seLinuxChangePolicy: MountOption}
---
securityContext: {supplementalGroupsPolicy: Strict}
---
dnsConfig: {searches: [_tcp.example.com]}
---
dnsConfig: {searches: [.]}
---
dnsConfig: {nameservers: [010.0.0.1]}
---
tolerations: [{key: level, operator: Gt, value: "1"}]
---
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: zone, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [c], mismatchLabelKeys: [d]}
---
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [not a label]}]}]
---
volumes: [{name: v, image: {reference: app}}]
---
volumes: [{name: v, image: {pullPolicy: Always}}]
---
volumes: [{name: v, emptyDir: {mode: 448}}]
---
volumes:
- {name: a, configMap: {name: a, defaultUser: 1, items: [{key: a, path: a, user: 1}]}}
- {name: b, secret: {secretName: b, defaultUser: 1}}
- {name: c, downwardAPI: {defaultUser: 1, items: [{path: c, fieldRef: {fieldPath: metadata.name}, user: 1}]}}
- {name: d, projected: {defaultUser: 1, sources: [{serviceAccountToken: {path: d, user: 1}}]}}
---
volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: ../token}}]}}]
---
volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: roots, path: ca}}]}}]
---
volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: roots, path: ca, user: 1}}]}}]
---
volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: example.com/a, keyType: ED25519, keyPath: k}}]}}]
---
volumes:
- name: v
  projected:
    sources:
    - podCertificate: {signerName: example.com/a, keyType: ED25519, keyPath: k, user: 1, userAnnotations: {example.com/a: b}}
