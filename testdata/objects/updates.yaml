# Each second object is applied over the one before it.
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
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels:
      app: shop # want error immutable-field
  template:
    metadata:
      labels: {app: shop}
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
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  strategy:
    type: Recreate # want error immutable-field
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
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: -1 # want error invalid-resource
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
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 1
  serviceName: web
  volumeClaimTemplates:
    - metadata:
        name: data
        labels:
          version: v1
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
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
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 2
  serviceName: web
  volumeClaimTemplates:
    - metadata:
        name: data
        labels:
          version: v2 # want error immutable-field
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:2
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 1
  serviceName: web
  volumeClaimTemplates:
    - metadata:
        name: data
        labels:
          version: v1
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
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
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 2
  serviceName: headless # want error immutable-field
  volumeClaimTemplates:
    - metadata:
        name: data
        labels:
          version: v1
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:2
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 1
  serviceName: web
  volumeClaimTemplates:
    - metadata:
        name: data
        labels:
          version: v1
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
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
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 2
  serviceName: [web] # want error wrong-type
  volumeClaimTemplates:
    - metadata:
        name: data
        labels:
          version: v1
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:2
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{port: 80}]
  clusterIP: None # want error immutable-field
---
apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
---
apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:2 # want error immutable-field
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: web}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 2Gi
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: web}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi # want error immutable-field
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  name: web
  kind: ClusterRole
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  name: web
  kind: Role # want error immutable-field
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
immutable: true
data: {mode: fast}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
immutable: true
data:
  mode: safe # want error immutable-field
---
apiVersion: v1
kind: Secret
metadata: {name: web}
immutable: true
stringData: {password: hunter2}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
immutable: true
stringData:
  password: hunter22 # want error immutable-field
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app:1
      workingDir: /a
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app:2
      workingDir: /b # want error immutable-field
