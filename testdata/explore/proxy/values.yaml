proxy:
  enabled: false
  resources: {}
