apiVersion: v1
kind: Node
metadata: {name: node-1, labels: {topology.kubernetes.io/zone: east}}
spec:
  podCIDRs: [10.244.1.0/24]
  providerID: metal://node-1
  unschedulable: true
  taints: [{key: dedicated, value: web, effect: NoSchedule}]
