apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  spec:
    devices:
      requests:
      - {name: gpu, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}
      constraints: [{requests: [gpu], matchAttribute: example.com/numa}]
