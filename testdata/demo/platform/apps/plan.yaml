apiVersion: example.com/v1
kind: Plan
metadata: {name: nightly, namespace: default}
spec:
  hour: 24
