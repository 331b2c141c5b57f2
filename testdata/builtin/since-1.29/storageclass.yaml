apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
parameters: {type: ssd, replicas: "2"}
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
mountOptions: [discard]
allowedTopologies:
- matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [east, west]}]
