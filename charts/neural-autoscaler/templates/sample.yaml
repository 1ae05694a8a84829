{{- if (.Values.sample).enabled }}
# It has the name and the bounds of the original project's sample, so an upgrade keeps that object.
apiVersion: autoscaling.plural.sh/v1alpha1
kind: NeuralAutoscaler
metadata:
  name: {{ include "na.name" . }}-sample
  namespace: {{ .Release.Namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
spec:
  metrics:
    type: MetricsServer
    metricsServer: {targetRef: {kind: Deployment, name: api}, resources: [cpu, memory]}
  resize:
    minChangePercent: 5
    resources:
      cpu: {min: 100m, max: "8"}
      memory: {min: 128Mi, max: 16Gi}
{{- end }}
