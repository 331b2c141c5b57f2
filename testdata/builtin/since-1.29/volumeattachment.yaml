apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: shared-1}
spec:
  attacher: disk.example.com
  nodeName: node-1
  source: {persistentVolumeName: shared-1}
