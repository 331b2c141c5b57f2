apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec:
  replicas: 2
  minReadySeconds: 5
  selector: {app: legacy}
  template:
    metadata: {labels: {app: legacy}}
    spec:
      restartPolicy: Always
      containers: [{name: legacy, image: example.com/legacy:1}]
