apiVersion: batch/v1
kind: Job
metadata: {name: migrate, labels: {app: migrate}}
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 60
  template:
    metadata: {labels: {app: migrate}}
    spec:
      restartPolicy: OnFailure
      containers:
      - {name: migrate, image: example.com/migrate:1, args: [up], resources: {requests: {cpu: 100m}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  suspend: true
  completions: 4
  parallelism: 2
  completionMode: Indexed
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
    - {action: FailJob, onExitCodes: {containerName: shard, operator: In, values: [1, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {pool: batch}
      containers: [{name: shard, image: example.com/shard:1}]
