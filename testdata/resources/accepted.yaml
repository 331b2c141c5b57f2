apiVersion: resources.example.com/v1
kind: Thing
metadata:
  name: full
  labels: {app: web}
  finalizers: [example.com/keep]
spec:
  size: 2
  limit: 3
  ratio: 1.5
  note: null
  since: "2026-01-02T03:04:05Z"
  port: http
  empty: {}
  labels: {a.b: c}
  hosts: [a, b]
  config: {anything: [1], log: {level: info}}
  template: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {any: thing}}
  ports: [{number: 80}, {number: 80, protocol: UDP}]
  target: {url: u}
