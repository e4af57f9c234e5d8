# Takes a snapshot every night. If the cluster is ever lost with its volumes, applying this again brings back the newest.
# The very first time there is no snapshot, so leave startFrom out then. log-stream.yaml says how to make the Secret.
apiVersion: trawl.dev/v1alpha1
kind: SearchCluster
metadata:
  name: orders
spec:
  masters:
    replicas: 1
    storage: { size: 1Gi }
  data:
    hot:
      replicas: 2
      resources: { cpu: 100m, memory: 512Mi }
      storage: { size: 5Gi }
  coordinators:
    replicas: 1
    resources: { memory: 512Mi }
  snapshots:
    s3: { bucket: backups, basePath: orders, endpoint: "http://s3:8333", credentialsSecret: s3 }
    schedule: "0 2 * * *"
    keep: 14
  startFrom: {} # or { snapshot: NAME }
