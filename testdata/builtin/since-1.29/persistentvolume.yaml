apiVersion: v1
kind: PersistentVolume
metadata: {name: local-1}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: local
  local: {path: /mnt/disk1}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: shared-1}
spec:
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteMany, ReadOnlyMany]
  volumeMode: Filesystem
  mountOptions: [noatime]
  claimRef: {namespace: shop, name: shared}
  csi:
    driver: disk.example.com
    volumeHandle: vol-1
    volumeAttributes: {pool: main}
    nodeStageSecretRef: {namespace: shop, name: storage}
