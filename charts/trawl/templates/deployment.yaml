apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "trawl.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trawl.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "trawl.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "trawl.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "trawl.fullname" . }}
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: operator
          image: {{ printf "%s:%s" .Values.image.repository (include "trawl.tag" .) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [trawl-operator]
          args:
            - --image-repository={{ .Values.image.repository }}
            - --image-tag={{ include "trawl.tag" . }}
            - --image-pull-policy={{ .Values.image.pullPolicy }}
            {{- range .Values.image.pullSecrets }}
            - --image-pull-secret={{ . }}
            {{- end }}
            {{- with .Values.watchNamespace }}
            - --watch-namespace={{ . }}
            {{- end }}
            - --lease-namespace={{ .Release.Namespace }}
            - --lease-name={{ include "trawl.fullname" . }}
            - --port=9600
            - --log-level={{ .Values.logLevel }}
          ports:
            - { name: metrics, containerPort: 9600 }
          startupProbe:
            httpGet: { path: /livez, port: metrics }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /livez, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
