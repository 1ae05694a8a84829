{{- if and (gt (int .Values.replicaCount) 1) (not .Values.leaderElect) }}
{{- fail "replicaCount above 1 needs leaderElect" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "na.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  {{- if not .Values.leaderElect }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- include "na.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "na.labels" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: {{ include "na.serviceAccount" . }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      imagePullSecrets: {{- toYaml .Values.imagePullSecrets | nindent 8 }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "na.selector" . | nindent 14 }}
      containers:
        - name: manager
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --verbose={{ .Values.logLevel }}
            - --sample-interval={{ .Values.sampleInterval }}
            - --kube-api-qps={{ .Values.kubeApiQps }}
            - --health-probe-bind-address=:8081
            - --metrics-bind-address={{ ternary (printf ":%d" (int .Values.metrics.port)) "0" .Values.metrics.enabled }}
            - --model-cpu-budget={{ .Values.modelCpuBudget }}
            - --resize-timeout={{ .Values.resizeTimeout }}
            - --rollout-timeout={{ .Values.rollouts.timeout }}
            - --max-concurrent-rollouts={{ ternary (int .Values.rollouts.maxConcurrent) 0 .Values.rollouts.enabled }}
            {{- if include "na.moves" . }}
            - --max-concurrent-moves={{ int (.Values.moves.maxConcurrent | default 10) }}
            - --move-timeout={{ .Values.moves.timeout | default "10m" }}
            {{- else }}
            - --max-concurrent-moves=0
            {{- end }}
            {{- if or .Values.gpuPlaceholders.enabled (include "na.moves" .) }}
            - --placeholder-image={{ .Values.gpuPlaceholders.image }}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - --webhook-service={{ include "na.name" . }}-webhook
            {{- if ne (int .Values.webhook.port) 9443 }}
            - --webhook-bind-address=:{{ .Values.webhook.port }}
            {{- end }}
            {{- end }}
            - --policies={{ .Values.policies.enabled }}
            - --pod-groups={{ and .Values.podGroups.enabled .Values.webhook.enabled }}
            {{- with .Values.gpuPlaceholders }}
            {{- if .enabled }}
            - --gpu-placeholders
            - --placeholder-namespace={{ .namespace | default $.Release.Namespace }}
            - --scheduler-name={{ .schedulerName }}
            - --placeholder-max-gpus={{ int .maxGpus }}
            - --placeholder-timeout={{ .timeout }}
            - --placeholder-gpu-memory={{ .unknownNode.gpuMemory }}
            - --placeholder-node-cpu={{ .unknownNode.cpu }}
            - --placeholder-node-memory={{ .unknownNode.memory }}
            {{- end }}
            {{- end }}
            {{- with .Values.modelPath }}
            - {{ printf "--model-path=%s" . | quote }}
            {{- end }}
            {{- if .Values.leaderElect }}
            - --leader-elect
            {{- end }}
            {{- if not (include "na.patchesPods" .) }}
            - --start-up-boost=false
            {{- end }}
            {{- if .Values.patchMinReplicas }}
            - --patch-min-replicas
            {{- end }}
            {{- if .Values.dryRun }}
            - --dry-run
            {{- end }}
            {{- if .Values.allowCrossNamespace }}
            - --allow-cross-namespace
            {{- end }}
            {{- with .Values.prometheus.allowedUrls }}
            - {{ printf "--allowed-prometheus-urls=%s" (join "," .) | quote }}
            {{- end }}
            {{- range .Values.ownerResources }}
            - {{ printf "--owner-resource=%s" . | quote }}
            {{- end }}
            {{- range .Values.manager.args }}
            - {{ quote . }}
            {{- end }}
          env: {{- toYaml .Values.manager.extraEnv | nindent 12 }}
          ports:
            - {name: probes, containerPort: 8081}
            {{- if .Values.webhook.enabled }}
            - {name: webhook, containerPort: {{ .Values.webhook.port }}}
            {{- end }}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
