version: 1
chartDefaults:                # for every chart, in check and in crdgate chart
  values: [test/common.yaml]
  release: $folder
charts:
  - path: packages/apps/*
    namespace: tenant-root
  - path: packages/system
    namespace: cozy-$folder
    overrides:
      - path: packages/system/*-crds
        namespace: cozy-system
      - path: packages/system/cilium
        set: [ipam.mode=kubernetes]
      - path: packages/system/legacy
        skip: Needs values that only the installer knows.
platforms:
  - entry: packages/core/platform   # a Flux cluster folder, or a chart that renders the rest
    root: packages                  # as --root
    upgradeFrom: released/packages  # as --upgrade-from
    charts: .cache/charts           # as --charts
    with: [test/bootstrap.yaml]     # as --with
    values: [test/platform.yaml]    # these four are for an entry that is a chart
    set: [bundles.system.enabled=true]
    namespace: cozy-system
    release: platform
    provides:
      - unit: HelmRelease/kube-system/cilium
        kinds: [cilium.io/*]
        objects: [Secret/kube-system/hubble-*, StorageClass/local]
