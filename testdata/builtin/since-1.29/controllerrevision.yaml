apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1, labels: {app: db}}
revision: 1
data: {spec: {replicas: 3}}
