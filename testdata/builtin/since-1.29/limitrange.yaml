apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec:
  limits:
  - type: Container
    min: {cpu: 10m}
    max: {cpu: "4", memory: 4Gi}
    default: {cpu: 500m, memory: 256Mi}
    defaultRequest: {cpu: 100m}
    maxLimitRequestRatio: {cpu: "10"}
  - {type: PersistentVolumeClaim, max: {storage: 50Gi}}
