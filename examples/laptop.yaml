# For one Kubernetes node, such as kind or minikube: 4 pods and 2.5 GiB. It survives the loss of no machine.
apiVersion: trawl.dev/v1alpha1
kind: SearchCluster
metadata:
  name: laptop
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
  placement:
    sameHost: Allow # or else every replica stays unassigned
  volumesOnDelete: Delete
