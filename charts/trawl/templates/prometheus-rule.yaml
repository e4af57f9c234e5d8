{{- $alerts := .Values.monitoring.alerts }}
{{- if and $alerts.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule") }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "trawl.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "trawl.labels" . | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  groups:
    {{- range (.Files.Get "files/alerts.yaml" | fromYaml).groups }}
    {{- $rules := list }}
    {{- range .rules }}
    {{- if not (has .alert $alerts.disabled) }}
    {{- $_ := set .annotations "runbook_url" (replace "docs/runbook.md" $alerts.runbookUrl .annotations.runbook_url) }}
    {{- $rules = append $rules . }}
    {{- end }}
    {{- end }}
    - name: {{ .name }}
      rules: {{- toYaml $rules | nindent 8 }}
    {{- end }}
{{- end }}
