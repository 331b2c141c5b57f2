- id: crdgate
  name: crdgate validate
  description: Checks that the API server takes each changed CRD and stores what was written.
  language: golang
  entry: crdgate validate --allow-empty
  files: (?i)\.(ya?ml|json)$
  require_serial: true
- id: crdgate-check
  name: crdgate check
  description: Runs all that .crdgate.yaml names.
  language: golang
  entry: crdgate check
  pass_filenames: false
