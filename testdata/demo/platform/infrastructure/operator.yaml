apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: operator, namespace: flux-system}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/operator
      sourceRef: {kind: GitRepository, name: flux-system}
