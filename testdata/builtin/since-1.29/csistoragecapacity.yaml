apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: fast-east}
storageClassName: fast
capacity: 500Gi
maximumVolumeSize: 100Gi
nodeTopology: {matchLabels: {topology.kubernetes.io/zone: east}}
