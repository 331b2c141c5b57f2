apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {cpu: 250m, memory: 120Mi}}
scheduling:
  nodeSelector: {example.com/sandbox: "true"}
  tolerations: [{key: sandbox, operator: Exists, effect: NoSchedule}]
