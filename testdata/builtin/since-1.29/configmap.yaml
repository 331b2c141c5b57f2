apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: {app: web}
  annotations: {example.com/owner: shop}
  finalizers: [example.com/keep]
  ownerReferences:
  - {apiVersion: apps/v1, kind: Deployment, name: web, uid: 0b0e6d5c-7d0a-4a57-9d0e-3f1c2b4a5d6e, controller: true}
data: {web.conf: "listen 8080", WORKERS: "4"}
binaryData: {logo.png: aGVsbG8=}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: frozen}
immutable: true
data: {mode: live}
