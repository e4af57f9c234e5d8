{{- $monitors := .Values.monitoring.podMonitors }}
{{- if and $monitors.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor") }}
{{- $labels := merge (include "trawl.labels" . | fromYaml) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "trawl.fullname" . }}-nodes
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  namespaceSelector:
    {{- with .Values.watchNamespace }}
    matchNames: [{{ quote . }}]
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchExpressions:
      - { key: trawl.dev/cluster, operator: Exists }
  podMetricsEndpoints:
    - port: management
      interval: {{ $monitors.interval }}
      relabelings:
        - { action: replace, targetLabel: job, replacement: trawl }
        - { action: replace, targetLabel: cluster, sourceLabels: [__meta_kubernetes_pod_label_trawl_dev_cluster] }
        - { action: replace, targetLabel: tier, sourceLabels: [__meta_kubernetes_pod_label_trawl_dev_tier] }
        # A pod keeps its name when its address changes, and so keeps its series.
        - { action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name] }
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "trawl.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "trawl.selectorLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ $monitors.interval }}
      # What the operator says of a cluster bears that cluster's namespace.
      honorLabels: true
      relabelings:
        - { action: replace, targetLabel: job, replacement: trawl-operator }
{{- end }}
