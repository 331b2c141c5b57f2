apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: outside-1, labels: {kubernetes.io/service-name: outside}}
addressType: IPv4
ports: [{name: sql, port: 5432, protocol: TCP}]
endpoints:
- addresses: [192.0.2.10]
  conditions: {ready: true}
  hostname: one
  zone: east
  hints: {forZones: [{name: east}]}
