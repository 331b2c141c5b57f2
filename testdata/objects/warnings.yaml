apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:1
          resources:
            limits:
              memory: 100m # want warning server-warning
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web.example}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector: {beta.kubernetes.io/os: linux}
      containers:
        - name: app
          image: app:1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1}
status: {currentHealthy: 0, conditions: []}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{port: 80}]
status: {loadBalancer: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1}
status: {currentHealthy: 2} # want warning status-ignored
