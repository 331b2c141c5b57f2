apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  password: hunter2! # want error wrong-type
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData:
  pin: 424242 # want error wrong-type
  login: {password: hunter2} # want error wrong-type
  bad key: hunter2 # want error invalid-resource
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: hunter2 # want error wrong-type
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringdata: {password: hunter2} # want error undeclared-key
---
apiVersion: v1
kind: Secret
metadata: {name: web}
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: hunter2 # want error invalid-resource
---
{apiVersion: v1, kind: Secret, stringData: {a: hunter2}, metadata: {name: Web}} # want error invalid-resource
