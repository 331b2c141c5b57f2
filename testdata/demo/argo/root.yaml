apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/fleet", path: web}
  destination: {name: in-cluster, namespace: shop}
  syncPolicy:
    syncOptions: [CreateNamespace=true]
