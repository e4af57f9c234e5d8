{{- $dashboards := .Values.monitoring.dashboards }}
{{- if $dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "trawl.fullname" $ }}-dashboard-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $dashboards.namespace | default $.Release.Namespace | quote }}
  labels: {{- merge (include "trawl.labels" $ | fromYaml) $dashboards.labels | toYaml | nindent 4 }}
data:
  trawl-{{ base $path }}: {{ $.Files.Get $path | quote }}
{{- end }}
{{- end }}
