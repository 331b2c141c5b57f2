version: 1                    # of this format
paths: [config, packages]     # what check validates
exclude: ["**/testdata"]      # left out everywhere, and counted as skipped
kubeVersion: "1.31"
sources: [backupclass, plan]  # the only option sources allowed
resources: true               # as --resources
strict: false                 # as --strict
rules:                        # error, warning or off
  client-side-size: off
charts:
  - path: charts/app          # a chart, or a folder of charts
    values: [charts/app/ci/production.yaml]
    set: [crds.enabled=true]
    namespace: apps
    release: app
    installed: [test/cluster]
    upgradeFrom: released/app-1.2.0.tgz
diff:
  base: origin/main           # check also compares with this revision
  allowAlpha: true
ignore:
  - rule: dropped-key
    file: packages/kube-ovn/**
    reason: Vendored; fixed upstream in the next release.
  - rule: field-removed
    object: plans.example.com
    path: .spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.legacy
    reason: Never set in any cluster.
