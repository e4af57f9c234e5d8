{{- $name := include "trawl.fullname" . }}
{{- $wide := include "trawl.clusterName" . }}
{{- $watched := .Values.watchNamespace }}
{{- $kind := empty $watched | ternary "ClusterRole" "Role" }}
{{- $contents := list "searchindices" "indextemplates" "componenttemplates" "lifecyclepolicies" "snapshotrepositories" "snapshotrestores" "searchusers" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trawl.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $wide }}:clusters
  {{- with $watched }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "trawl.labels" . | nindent 4 }}
rules:
  - apiGroups: [trawl.dev]
    resources: [searchclusters]
    verbs: [get, list, watch, patch]
  - apiGroups: [trawl.dev]
    resources: [searchclusters/status]
    verbs: [patch]
  - apiGroups: [trawl.dev]
    resources:
      {{- range $contents }}
      - {{ . }}
      {{- end }}
    verbs: [get, list, watch, patch]
  - apiGroups: [trawl.dev]
    resources:
      {{- range $contents }}
      - {{ . }}/status
      {{- end }}
    verbs: [patch]
  # For a SearchCluster's snapshots and startFrom.
  - apiGroups: [trawl.dev]
    resources: [snapshotrepositories, snapshotrestores]
    verbs: [create, delete]
  # Server-side apply takes both create and patch.
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# A pod's zone, whether a volume's node is gone, and whether a volume can grow.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $wide }}:topology
  labels: {{- include "trawl.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $wide }}:election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trawl.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update]
{{- range $role, $namespace := dict "clusters" $watched "topology" "" "election" .Release.Namespace }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $wide }}:{{ $role }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "trawl.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $wide }}:{{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
