apiVersion: v1
kind: PodTemplate
metadata: {name: worker}
template:
  metadata: {labels: {app: worker}}
  spec:
    os: {name: linux}
    dnsPolicy: None
    dnsConfig:
      nameservers: [192.0.2.53]
      searches: [shop.example.com]
      options: [{name: ndots, value: "2"}]
    hostAliases: [{ip: 192.0.2.7, hostnames: [db.example.com]}]
    readinessGates: [{conditionType: example.com/ready}]
    containers:
    - name: worker
      image: example.com/worker:1
      terminationMessagePolicy: FallbackToLogsOnError
      startupProbe: {grpc: {port: 9000}, failureThreshold: 30}
