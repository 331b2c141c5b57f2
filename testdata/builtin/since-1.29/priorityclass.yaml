apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 100000
preemptionPolicy: Never
globalDefault: false
description: For work that cannot wait.
