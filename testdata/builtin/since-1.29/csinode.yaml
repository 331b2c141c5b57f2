apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec:
  drivers:
  - {name: disk.example.com, nodeID: node-1, topologyKeys: [topology.kubernetes.io/zone], allocatable: {count: 16}}
