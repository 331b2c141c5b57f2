apiVersion: v1
kind: Service
metadata:
  name: shop-aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa # want error invalid-resource
spec:
  ports: [{port: 80}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb # want error invalid-resource
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: My_Settings # want error invalid-resource
data: {}
---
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
          ports:
            - containerPort: 80
              name: metrics-internal # want error invalid-resource
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: other} # want error invalid-resource
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: # want error invalid-resource
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
        version: 1.0+build # want error invalid-resource
    spec:
      containers:
        - name: app
          image: app:1
---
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
          volumeMounts:
            - mountPath: /data
              name: data # want error invalid-resource
---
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
      volumes:
        - name: data
          configMap: {} # want error invalid-resource
      containers:
        - name: app
          image: app:1
          volumeMounts: [{name: data, mountPath: /data}]
---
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
            limits: {cpu: 1}
            requests:
              cpu: 2 # want error invalid-resource
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: web}
spec:
  schedule: "0 30 4 * * ?" # want error invalid-resource
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: app:1
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  rules:
    - http:
        paths:
          - path: / # want error invalid-resource
            backend: {service: {name: web, port: {number: 80}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  minAvailable: 1
  maxUnavailable: 1 # want error invalid-resource
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  ports:
    - port: 80
      nodePort: 9090 # want error invalid-resource
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports:
    - name: http
      port: 70000 # want error invalid-resource
