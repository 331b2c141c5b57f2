apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  szie: 1 # want error undeclared-key
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec: # want error invalid-resource
  mode: Slow
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: "1" # want error wrong-type
  mode: slow # want error invalid-resource
  note: off # want error wrong-type
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec: # want error invalid-resource
  size: 2
  limit: 1
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: 1
  since: null # want error invalid-resource
  labels:
    a.b: UPPER # want error invalid-resource
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: 1
  hosts:
    - a
    - a # want error list-item
  ports:
    - number: 80
    - {number: 80, protocol: TCP} # want error list-item
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: 1
  empty:
    lost: 1 # want error dropped-key
  config:
    log:
      levle: info # want error dropped-key
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: 1
  template: # want error invalid-resource
    apiVersion: v1
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: 1
  target: {url: u, name: n1} # want error invalid-resource
---
apiVersion: resources.example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  size: 1
status: # want warning status-ignored
  size: 1
---
apiVersion: resources.example.com/v1
kind: Thing
metadata:
  name: Not_A_Name # want error invalid-resource
  lables: {} # want error undeclared-key
spec: {size: 1}
---
apiVersion: resources.example.com/v1beta1 # want error version-not-served
kind: Thing
metadata: {name: thing}
---
apiVersion: other.example.com/v1
kind: Unknown
metadata: {name: unchecked}
---
apiVersion: resources.example.com/v1beta2
kind: Thing
metadata: {name: thing}
spec:
  size: 1
  colour: red # want error dropped-key
---
apiVersion: resources.example.com/v1beta2
kind: Thing
metadata: {name: no-mistake}
spec:
  size: 1
