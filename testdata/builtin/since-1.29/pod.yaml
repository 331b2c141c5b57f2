apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web, app.kubernetes.io/version: "1.2"}
  annotations: {prometheus.io/port: "9090"}
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 45
  hostname: web
  subdomain: shop
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
  - {key: dedicated, operator: Equal, value: web, effect: NoExecute, tolerationSeconds: 60}
  securityContext:
    runAsUser: 1000
    fsGroup: 2000
    supplementalGroups: [3000]
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
  initContainers:
  - {name: prepare, image: example.com/prepare:1, command: [sh, -c, "true"]}
  containers:
  - name: web
    image: example.com/web:1.2
    ports: [{name: http, containerPort: 8080, protocol: TCP}]
    env: [{name: MODE, value: live}]
    resources:
      requests: {cpu: 100m, memory: 64Mi}
      limits: {cpu: "1", memory: 128Mi}
    volumeMounts: [{name: cache, mountPath: /cache}]
    readinessProbe: {tcpSocket: {port: http}, periodSeconds: 5}
  volumes:
  - {name: cache, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
