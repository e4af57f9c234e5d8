# Pods and the copies of each shard are spread over three zones, so any one of them can be lost.
# The StorageClass should have volumeBindingMode: WaitForFirstConsumer, so that a volume follows its pod.
apiVersion: trawl.dev/v1alpha1
kind: SearchCluster
metadata:
  name: search
spec:
  masters:
    replicas: 3
    resources: { cpu: 500m, memory: 1Gi }
    # Spreading is only a preference by default. Two masters in one zone would take the majority with them.
    podTemplate: &strict
      spec:
        topologySpreadConstraints:
          - { topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule }
  data:
    hot:
      replicas: 6
      resources: { cpu: 4, memory: 16Gi }
      storage: { size: 500Gi }
      podTemplate: *strict
  coordinators:
    replicas: 3
    resources: { cpu: 2, memory: 4Gi }
  placement:
    zoneKey: topology.kubernetes.io/zone # the default
  settings:
    cluster.routing.allocation.node_concurrent_recoveries: 4
