# Fields that mutations add, under the key of the map that takes them. Many are new, or behind a gate, in some release.
containers:
  restartPolicy: [Always, Never]
  restartPolicyRules: [[{action: Restart, exitCodes: {operator: In, values: [42]}}]]
  resizePolicy: [[{resourceName: cpu, restartPolicy: NotRequired}]]
  lifecycle: [{preStop: {sleep: {seconds: 5}}}, {preStop: {sleep: {seconds: 0}}}, {stopSignal: SIGTERM}]
  env: [[{name: "1 odd", value: a}], [{name: A, valueFrom: {fileKeyRef: {volumeName: cache, path: env, key: A}}}]]
  securityContext: [{procMount: Unmasked}, {appArmorProfile: {type: RuntimeDefault}}, {windowsOptions: {hostProcess: true}}]
volumeMounts:
  recursiveReadOnly: [Enabled, Disabled]
  subPathExpr: [$(POD)]
spec:
  hostUsers: [false]
  hostnameOverride: [other]
  resources: [{limits: {cpu: "2", memory: 1Gi}}]
  schedulingGates: [[{name: example.com/wait}]]
  resourceClaims: [[{name: gpu, resourceClaimName: gpu}]]
  runtimeClassName: [sandbox]
  priority: [7]
  preemptionPolicy: [Never]
  overhead: [{cpu: 100m}]
  volumes: [[{name: model, image: {reference: example.com/model:1}}], [{name: code, gitRepo: {repository: code}}]]
  trafficDistribution: [PreferClose, PreferSameNode]
  ipFamilies: [[IPv4], [IPv6]]
  ipFamilyPolicy: [PreferDualStack, RequireDualStack]
  clusterIP: [None, 10.96.0.9, 192.0.2.9]
  allocateLoadBalancerNodePorts: [false]
  managedBy: [example.com/queue]
  manualSelector: [true]
  podReplacementPolicy: [Failed]
  successPolicy: [{rules: [{succeededCount: 1}]}]
  strategy: [{type: Recreate}]
  maxUnavailable: [1]
  volumeAttributesClassName: [gold]
  volumeName: [local-1]
  nodeAllocatableUpdatePeriodSeconds: [60]
  seLinuxMount: [true]
securityContext:
  supplementalGroupsPolicy: [Strict]
  seLinuxChangePolicy: [Recursive]
  appArmorProfile: [{type: Localhost}]
tolerations:
  operator: [Gt]
rollingUpdate:
  maxUnavailable: [2, 0]
podAffinityTerm:
  matchLabelKeys: [[tier]]
topologySpreadConstraints:
  minDomains: [2]
  matchLabelKeys: [[app], [tier]]
dnsConfig:
  searches: [[_srv.example.com], [.]]
scaleDown:
  tolerance: [50m]
hints:
  forNodes: [[{name: node-1}]]
ports:
  nodePort: [30010, 30030, 8080]
exactly:
  adminAccess: [true]
  tolerations: [[{key: broken, operator: Exists}]]
metadata:
  generateName: [web-]
  creationTimestamp: [null]
  finalizers: [[keep]]
