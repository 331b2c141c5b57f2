# What crdgate makes of each field in the specs of Flux's units and sources. A test holds this to the API types.
#
# modelled:     it is read, and verdicts follow it.
# noted:        the report lists what it hides as unchecked.
# timing:       it says only when, or for how long.
# afterFailure: it says only how Flux cleans up after a failure or an uninstall.
# unread:       the controller does not read it, or nothing that is stored or refused turns on it.
# outside:      it is about reaching or trusting something outside the cluster, which no offline check can judge.
Bucket:
  modelled: >
    bucketName ignore prefix suspend
  timing: >
    interval timeout
  outside: >
    certSecretRef.name endpoint insecure provider proxySecretRef.name region secretRef.name serviceAccountName
    sts.certSecretRef.name sts.endpoint sts.provider sts.secretRef.name
ExternalArtifact:
  unread: >
    sourceRef.apiVersion sourceRef.kind sourceRef.name sourceRef.namespace
GitRepository:
  modelled: >
    ignore include.fromPath include.repository.name include.toPath recurseSubmodules ref.branch ref.commit ref.name
    ref.semver ref.tag sparseCheckout suspend url
  timing: >
    interval timeout
  outside: >
    provider proxySecretRef.name secretRef.name serviceAccountName verify.mode verify.secretRef.name
HelmChart:
  modelled: >
    chart ignoreMissingValuesFiles reconcileStrategy sourceRef.kind sourceRef.name suspend valuesFiles version
  timing: >
    interval
  unread: >
    sourceRef.apiVersion
  outside: >
    verify.matchOIDCIdentity.issuer verify.matchOIDCIdentity.subject verify.provider verify.secretRef.name
HelmRelease:
  modelled: >
    chart.spec.chart chart.spec.ignoreMissingValuesFiles chart.spec.reconcileStrategy chart.spec.sourceRef.kind
    chart.spec.sourceRef.name chart.spec.sourceRef.namespace chart.spec.valuesFiles chart.spec.version chartRef.kind
    chartRef.name chartRef.namespace commonMetadata.annotations commonMetadata.labels dependsOn.name dependsOn.namespace
    dependsOn.readyExpr driftDetection.mode healthCheckExprs.current healthCheckExprs.failed healthCheckExprs.inProgress
    install.crds install.createNamespace install.disableHooks install.disableSchemaValidation install.disableTakeOwnership
    install.disableWait install.remediation.ignoreTestFailures install.remediation.retries install.serverSideApply
    install.strategy.name kubeConfig.configMapRef.name kubeConfig.secretRef.key kubeConfig.secretRef.name postRenderStrategy
    postRenderers.kustomize.images.digest postRenderers.kustomize.images.name postRenderers.kustomize.images.newName
    postRenderers.kustomize.images.newTag postRenderers.kustomize.patches.patch
    postRenderers.kustomize.patches.target.annotationSelector postRenderers.kustomize.patches.target.group
    postRenderers.kustomize.patches.target.kind postRenderers.kustomize.patches.target.labelSelector
    postRenderers.kustomize.patches.target.name postRenderers.kustomize.patches.target.namespace
    postRenderers.kustomize.patches.target.version releaseName serviceAccountName storageNamespace suspend targetNamespace
    test.enable test.filters.exclude test.filters.name test.ignoreFailures upgrade.chartNameChangeStrategy upgrade.crds
    upgrade.disableHooks upgrade.disableSchemaValidation upgrade.disableTakeOwnership upgrade.force
    upgrade.remediation.ignoreTestFailures upgrade.remediation.retries upgrade.serverSideApply upgrade.strategy.name values
    valuesFrom.kind valuesFrom.literal valuesFrom.name valuesFrom.optional valuesFrom.targetPath valuesFrom.valuesKey
  noted: >
    upgrade.preserveValues
  timing: >
    chart.spec.interval install.disableWaitForJobs install.strategy.retryInterval install.timeout interval maxHistory
    persistentClient rollback.disableWaitForJobs rollback.timeout test.timeout timeout uninstall.disableWait
    uninstall.timeout upgrade.disableWait upgrade.disableWaitForJobs upgrade.strategy.retryInterval upgrade.timeout
    waitStrategy.name
  afterFailure: >
    install.remediation.remediateLastFailure install.replace rollback.cleanupOnFail rollback.disableHooks
    rollback.disableWait rollback.force rollback.recreate rollback.serverSideApply uninstall.deletionPropagation
    uninstall.disableHooks uninstall.keepHistory upgrade.cleanupOnFail upgrade.remediation.remediateLastFailure
    upgrade.remediation.strategy
  unread: >
    chart.metadata.annotations chart.metadata.labels chart.spec.sourceRef.apiVersion chartRef.apiVersion
    driftDetection.ignore.paths driftDetection.ignore.target.annotationSelector driftDetection.ignore.target.group
    driftDetection.ignore.target.kind driftDetection.ignore.target.labelSelector driftDetection.ignore.target.name
    driftDetection.ignore.target.namespace driftDetection.ignore.target.version healthCheckExprs.apiVersion
    healthCheckExprs.kind install.disableOpenAPIValidation install.skipCRDs upgrade.disableOpenAPIValidation
  outside: >
    chart.spec.verify.provider chart.spec.verify.secretRef.name
HelmRepository:
  modelled: >
    insecure suspend type url
  timing: >
    interval timeout
  unread: >
    accessFrom.namespaceSelectors.matchLabels
  outside: >
    certSecretRef.name passCredentials provider secretRef.name
Kustomization:
  modelled: >
    buildMetadata commonMetadata.annotations commonMetadata.labels components decryption.provider deletionPolicy
    dependsOn.name dependsOn.namespace dependsOn.readyExpr force healthCheckExprs.current healthCheckExprs.failed
    healthCheckExprs.inProgress healthChecks.apiVersion healthChecks.kind healthChecks.name healthChecks.namespace
    ignore.paths ignore.target.annotationSelector ignore.target.group ignore.target.kind ignore.target.labelSelector
    ignore.target.name ignore.target.namespace ignore.target.version ignoreMissingComponents images.digest images.name
    images.newName images.newTag kubeConfig.configMapRef.name kubeConfig.secretRef.key kubeConfig.secretRef.name namePrefix
    nameSuffix patches.patch patches.target.annotationSelector patches.target.group patches.target.kind
    patches.target.labelSelector patches.target.name patches.target.namespace patches.target.version path
    postBuild.substitute postBuild.substituteFrom.kind postBuild.substituteFrom.name postBuild.substituteFrom.optional
    postBuild.substituteStrategy prune serviceAccountName sourceRef.kind sourceRef.name sourceRef.namespace suspend
    targetNamespace wait
  timing: >
    interval retryInterval timeout
  unread: >
    healthCheckExprs.apiVersion healthCheckExprs.kind sourceRef.apiVersion
  outside: >
    decryption.secretRef.name decryption.serviceAccountName
OCIRepository:
  modelled: >
    ignore insecure layerSelector.mediaType ref.digest ref.semver ref.semverFilter ref.tag suspend url
  timing: >
    interval timeout
  unread: >
    layerSelector.operation
  outside: >
    certSecretRef.name provider proxySecretRef.name secretRef.name serviceAccountName verify.matchOIDCIdentity.issuer
    verify.matchOIDCIdentity.subject verify.provider verify.secretRef.name verify.trustedRootSecretRef.name
