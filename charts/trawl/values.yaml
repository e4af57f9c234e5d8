# The one image, for the operator and for the nodes.
image:
  repository: trawl
  # The operator's version, and that of a new cluster without spec.version. Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets. They must exist in the operator's namespace and in each cluster's.
  pullSecrets: []

# The one namespace whose SearchClusters the operator manages, and has rights in. Empty means all.
watchNamespace: ""

# One is elected, and the others stand by.
replicas: 1
logLevel: info

resources:
  requests: { cpu: 100m, memory: 128Mi }
  limits: { memory: 512Mi }

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# See docs/monitoring.md. PodMonitors and the PrometheusRule are made only where their CRDs exist.
monitoring:
  # For those two kinds, if your Prometheus selects them by label, such as { release: kube-prometheus-stack }.
  labels: {}
  podMonitors:
    enabled: true
    interval: 30s
  alerts:
    enabled: true
    # Names of alerts to leave out.
    disabled: []
    # Where the people on call can read docs/runbook.md.
    runbookUrl: docs/runbook.md
  dashboards:
    enabled: true
    # Empty means the release's.
    namespace: ""
    # What Grafana's sidecar looks for.
    labels: { grafana_dashboard: "1" }
