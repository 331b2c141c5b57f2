apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {team: shop, pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.29}
  annotations: {example.com/owner: shop}
