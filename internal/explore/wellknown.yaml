# Values that Kubernetes takes, by the ends of the names that charts give them, in lower case.
structures:
  annotations: {sample: sample}
  labels: {sample: sample}
  nodeselector: {sample: sample}
  tolerations: [{key: sample, operator: Exists}]
  affinity:
    nodeAffinity: &node
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: sample, operator: Exists}]}]}
  nodeaffinity: *node
  podaffinity: &pod {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: sample}]}
  podantiaffinity: *pod
  topologyspreadconstraints: [{maxSkew: 1, topologyKey: sample, whenUnsatisfiable: ScheduleAnyway}]
  resources: {requests: {cpu: 10m}}
  securitycontext: {runAsUser: 1000}
  pullsecrets: [{name: sample}]
  hostaliases: [{ip: 192.0.2.1, hostnames: [sample]}]
  dnsconfig: {nameservers: [192.0.2.1]}
  containers: [{name: sample, image: sample}]
  sidecars: [{name: sample, image: sample}]
  env: &env [{name: sample, value: sample}]
  envs: *env
  envvars: *env
  envfrom: [{configMapRef: {name: sample, optional: true}}]
  args: [--sample]
  command: [sample]
  volumes: [{name: sample, emptyDir: {medium: Memory}}]
  volumemounts: [{name: sample, mountPath: /sample}]
  lifecycle: {preStop: {exec: {command: [sample]}}}
  probe: {exec: {command: [sample]}}
  strategy: {type: RollingUpdate}
  accessmodes: [ReadWriteOnce]
  tls: [{secretName: sample, hosts: [sample.example.com]}]
  externalips: [192.0.2.1]
  sourceranges: [192.0.2.0/24]
  ipfamilies: [IPv4]
  objects: &objects [{apiVersion: v1, kind: ConfigMap, metadata: {name: sample}}]
  manifests: *objects
  extradeploy: *objects
scalars:
  port: 8081
  nodeport: 30081
  seconds: 10
  replicas: 2
  limit: 2
  threshold: 2
  weight: 10
  available: 1
  readonly: true
  optional: true
  defaultmode: 420
  interval: 30s
  timeout: 30s
  schedule: 0 3 * * *
  size: 1Gi
  sizelimit: 1Gi
  storage: 1Gi
  memory: 64Mi
  cpu: 10m
  ip: 192.0.2.1
  clusterip: None
  host: &host sample.example.com
  hosts: *host
  hostname: *host
  domain: *host
  url: https://sample.example.com
  path: &path /sample
  paths: *path
  subpath: sample
  pathtype: Prefix
  protocol: TCP
  dnspolicy: ClusterFirst
  pullpolicy: Always
  trafficpolicy: Local
  restartpolicy: Always
# What may take the place of a default.
alternatives:
  ClusterIP: [NodePort, LoadBalancer]
  LoadBalancer: [ClusterIP, NodePort]
  NodePort: [ClusterIP, LoadBalancer]
  RollingUpdate: [Recreate]
  Recreate: [RollingUpdate]
