apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        example.com/scrape: false # want error wrong-type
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
          resources:
            limits:
              memory: 256MiB # want error wrong-type
              cpu: 1 core # want error wrong-type
            requests:
              memory: 1GB # want error wrong-type
          imagePullPolicy: always # want error invalid-resource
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
          env: {A: b} # want error wrong-type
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
          readinessProbe:
            httpGet: /healthz # want error wrong-type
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
      volumes: {name: data} # want error wrong-type
      containers:
        - name: app
          image: app:1
          volumeMounts: [{name: data, mountPath: /data}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1.5 # want error wrong-type
  selector:
    matchLabels: {app: web}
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
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:1
          env:
            - {name: A, value: a}
            - {name: A, value: b} # want error list-item
            - # want error list-item
            - value: c # want error invalid-resource
            - name: B
              valueFrom: {} # want error invalid-resource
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
            - {containerPort: 80, protocol: TCP} # want error list-item
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  port: 8080 # want error wrong-type
  config: {a: b} # want error wrong-type
