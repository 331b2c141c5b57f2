version: 1
rules:
  validation-tightened: error
severities:
  - impact: new-objects
    severity: warning
  - path: spec.credentials
    severity: error
  - rule: validation-tightened
    path: status
    severity: off
ignore:
  - {key: "validation-tightened:2bb8c4ebc2ea5db5", reason: "No stored name is that long."}
  - path: spec.hours[]
    reason: Never set in any cluster.
