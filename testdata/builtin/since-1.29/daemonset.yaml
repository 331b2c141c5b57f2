apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      tolerations: [{operator: Exists}]
      containers:
      - name: agent
        image: example.com/agent:3
        securityContext: {privileged: true, runAsUser: 0}
        ports: [{name: metrics, containerPort: 9100, hostPort: 9100}]
        volumeMounts: [{name: logs, mountPath: /logs, mountPropagation: Bidirectional}]
      volumes:
      - {name: logs, hostPath: {path: /var/log, type: Directory}}
      - name: identity
        projected:
          sources:
          - serviceAccountToken: {path: token, audience: agent, expirationSeconds: 3600}
          - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
