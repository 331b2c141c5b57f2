apiVersion: v1
kind: ServiceAccount
metadata: {name: web, annotations: {example.com/role: reader}}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry}]
secrets: [{name: web-token}]
