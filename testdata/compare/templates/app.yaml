apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-server
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: web
        ports: [{containerPort: 8080}]
---
apiVersion: example.com/v1
kind: Plan
metadata:
  name: nightly
spec:
  class: standard
  hours: [3]
