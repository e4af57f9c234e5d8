# A log stream's whole life in three minutes: hot, warm, archived in S3, deleted. For real logs, make the times days.
# It needs a bucket, and its keys:
#   kubectl create secret generic s3 --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
# Write to logs-app-default with the Secret shipper-credentials.
apiVersion: trawl.dev/v1alpha1
kind: SearchCluster
metadata:
  name: stream
spec:
  masters:
    replicas: 1
    storage: { size: 1Gi }
  data:
    hot:
      replicas: 1
      resources: { cpu: 100m, memory: 512Mi }
      storage: { size: 5Gi, count: 2 } # two disks
    warm:
      replicas: 1
      resources: { cpu: 100m, memory: 512Mi }
      storage: { size: 10Gi }
      archiveCache: { size: 1Gi }
  coordinators:
    replicas: 1
    resources: { memory: 512Mi }
  settings:
    indices.lifecycle.poll_interval: 2s
  snapshots:
    s3: { bucket: backups, basePath: stream, endpoint: "http://s3:8333", credentialsSecret: s3 }
    schedule: "0 2 * * *"
    keep: 14
---
apiVersion: trawl.dev/v1alpha1
kind: LifecyclePolicy
metadata:
  name: app-logs
spec:
  cluster: stream
  phases:
    hot:
      actions:
        rollover: { max_age: 45s, max_primary_shard_size: 30gb }
    warm:
      min_age: 5s
      actions:
        forcemerge: { max_num_segments: 1, index_codec: best_compression }
    frozen:
      min_age: 50s
      actions:
        searchable_snapshot: { snapshot_repository: snapshots }
    delete:
      min_age: 2m
      actions:
        delete: {}
---
apiVersion: trawl.dev/v1alpha1
kind: IndexTemplate
metadata:
  name: app-logs
spec:
  cluster: stream
  indexPatterns: [logs-app-*]
  priority: 200
  dataStream: true
  composedOf: [logs@mappings]
  settings:
    lifecycle.name: app-logs
    number_of_replicas: 0 # each tier has one node
---
apiVersion: trawl.dev/v1alpha1
kind: SearchUser
metadata:
  name: shipper
spec:
  cluster: stream
  privileges:
    indices:
      - { names: [logs-app-*], privileges: [create_doc, auto_configure] }
