apiVersion: v1
kind: Endpoints
metadata: {name: outside}
subsets:
- addresses: [{ip: 192.0.2.10, hostname: one, nodeName: node-1}]
  notReadyAddresses: [{ip: 192.0.2.11}]
  ports: [{name: sql, port: 5432, protocol: TCP}, {name: metrics, port: 9187}]
