{{- include "na.defaults" . -}}
{{- include "na.refuseOriginalFlags" . }}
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
    matchLabels:
      {{- include "na.selector" . | nindent 6 }}
      {{- with include "na.originalSelector" . }}{{ nindent 6 . }}{{ end }}
  template:
    metadata:
      labels:
        {{- include "na.labels" . | nindent 8 }}
        {{- with include "na.originalSelector" . }}{{ nindent 8 . }}{{ end }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: {{ include "na.serviceAccount" . }}
      securityContext: {{- include "na.podSecurityContext" . | nindent 8 }}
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
          image: {{ include "na.image" . | quote }}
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
            - --max-concurrent-moves={{ int .Values.moves.maxConcurrent }}
            - --move-timeout={{ .Values.moves.timeout }}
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
            {{- with include "na.modelPath" . }}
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
            {{- if or .Values.dryRun (include "na.hasOriginalCrd" .) }}
            - --dry-run
            {{- end }}
            {{- with .Values.teamLabel }}
            - {{ printf "--team-label=%s" . | quote }}
            {{- end }}
            {{- if .Values.allowCrossNamespace }}
            - --allow-cross-namespace
            {{- end }}
            {{- with .Values.prometheus.allowedUrls }}
            - {{ printf "--allowed-prometheus-urls=%s" (join "," .) | quote }}
            {{- end }}
            {{- range .Values.prometheus.identities }}
            {{- $parts := list (printf "url=%s" .url) }}
            {{- range $flag, $value := dict "sigv4-region" .sigv4Region "token-file" .tokenFile "ca-file" .caFile "tenant" .tenant }}
            {{- with $value }}{{ $parts = append $parts (printf "%s=%s" $flag .) }}{{ end }}
            {{- end }}
            - {{ printf "--prometheus-identity=%s" (join "," $parts) | quote }}
            {{- end }}
            {{- if (.Values.openshift).monitoring }}
            {{- $account := "/var/run/secrets/kubernetes.io/serviceaccount" }}
            - --prometheus-identity=url=https://thanos-querier.openshift-monitoring.svc:9091,token-file={{ $account }}/token,ca-file={{ $account }}/service-ca.crt
            {{- end }}
            {{- range (.Values.original).namespaces }}
            - {{ printf "--original-namespace=%s" . | quote }}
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
          {{- with .Values.manager.extraVolumeMounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
        {{- with .Values.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.extraVolumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
