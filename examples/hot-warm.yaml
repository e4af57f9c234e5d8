# New indices start on the hot nodes. This moves one to the warm nodes, which compress harder:
#   PUT /INDEX/_settings {"index.routing.allocation.require.box_type": "warm"}
apiVersion: trawl.dev/v1alpha1
kind: SearchCluster
metadata:
  name: logs
spec:
  data:
    hot:
      replicas: 3
      storage: { size: 50Gi } # className: your fastest
    warm:
      replicas: 2
      storage: { size: 500Gi } # className: your cheapest
