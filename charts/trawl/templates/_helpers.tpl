{{- define "trawl.fullname" -}}
{{- $name := contains "trawl" .Release.Name | ternary .Release.Name (printf "%s-trawl" .Release.Name) -}}
{{- printf "%s-operator" ($name | trunc 54 | trimSuffix "-") -}}
{{- end -}}

{{/* Cluster-wide objects are told apart by the namespace of their release. */}}
{{- define "trawl.clusterName" -}}
{{ include "trawl.fullname" . }}:{{ .Release.Namespace }}
{{- end -}}

{{/* A values file gives a tag of digits as a float, which would print with an exponent. */}}
{{- define "trawl.tag" -}}
{{- $tag := .Values.image.tag -}}
{{- kindIs "float64" $tag | ternary (int64 $tag) $tag | default .Chart.AppVersion -}}
{{- end -}}

{{- define "trawl.selectorLabels" -}}
app.kubernetes.io/name: trawl-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "trawl.labels" -}}
{{ include "trawl.selectorLabels" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}
