apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
spec:
  replicas: 3
  minReadySeconds: 10
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 5
  selector: {matchLabels: {app: web}}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {checksum/config: 5f3a}
    spec:
      serviceAccountName: web
      priorityClassName: high
      imagePullSecrets: [{name: registry}]
      securityContext: {runAsNonRoot: true, fsGroup: 2000, fsGroupChangePolicy: OnRootMismatch}
      containers:
      - name: web
        image: example.com/web:1.2
        imagePullPolicy: IfNotPresent
        args: [--port, "8080"]
        ports:
        - {name: http, containerPort: 8080}
        - {name: metrics, containerPort: 9090, protocol: TCP}
        env:
        - {name: MODE, value: live}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password, optional: true}}}
        envFrom: [{prefix: APP_, configMapRef: {name: settings}}]
        resources:
          requests: {cpu: 250m, memory: 128Mi}
          limits: {cpu: "1", memory: 256Mi, ephemeral-storage: 1Gi}
        livenessProbe:
          httpGet: {path: /healthz, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
          initialDelaySeconds: 5
          successThreshold: 1
        lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
        volumeMounts:
        - {name: settings, mountPath: /etc/web/web.conf, subPath: web.conf, readOnly: true}
        - {name: tls, mountPath: /etc/tls}
      volumes:
      - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: web.conf, path: web.conf}]}}
      - {name: tls, secret: {secretName: web-tls}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: spread}
spec:
  selector:
    matchExpressions: [{key: app, operator: In, values: [spread]}]
  template:
    metadata: {labels: {app: spread}}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 50
            podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: spread}}}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {app: spread}}
      initContainers:
      - {name: proxy, image: example.com/proxy:1, restartPolicy: Always}
      containers:
      - {name: app, image: example.com/app:1}
