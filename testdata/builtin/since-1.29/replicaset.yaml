apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: cache}
spec:
  replicas: 2
  minReadySeconds: 5
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      containers:
      - name: cache
        image: example.com/cache:7
        resources: {limits: {memory: 1Gi, hugepages-2Mi: 64Mi, example.com/gpu: 1}}
        volumeDevices: [{name: disk, devicePath: /dev/cache}]
      volumes:
      - {name: disk, persistentVolumeClaim: {claimName: cache}}
      - name: scratch
        ephemeral:
          volumeClaimTemplate:
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
