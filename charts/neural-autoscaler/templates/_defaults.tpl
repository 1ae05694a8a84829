{{/*
`helm upgrade --reuse-values` brings the old chart's values in place of values.yaml, so an upgrade
from the original project lacks these. Templates include "na.defaults" first, which adds them to
.Values. A test holds them equal to values.yaml.
*/}}
{{- define "na.defaultValues" -}}
logLevel: 0
sampleInterval: 20s
kubeApiQps: 50
modelCpuBudget: 250m
resizeTimeout: 5m
webhook: {enabled: true, port: 9443}
rollouts: {enabled: true, maxConcurrent: 3, timeout: 10m}
moves: {enabled: false, maxConcurrent: 10, timeout: 10m}
policies: {enabled: true}
podGroups: {enabled: true}
gpuPlaceholders:
  enabled: false
  schedulerName: kai-scheduler
  image: registry.k8s.io/pause:3.10
  maxGpus: 64
  timeout: 20m
  unknownNode: {gpuMemory: 16Gi, cpu: 15, memory: 56Gi}
cleanup: {enabled: true}
prometheus: {readSecrets: true}
metrics:
  serviceMonitor: {enabled: false, interval: 1m, labels: {}}
  alerts: {enabled: false, labels: {}}
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}
podAnnotations: {}
priorityClassName: ""
{{- end }}

{{- define "na.defaults" -}}
{{- include "na.addMissing" (list .Values (include "na.defaultValues" . | fromYaml)) }}
{{- end }}

{{/* Unlike `merge`, it leaves a false or a 0 as it is, and does not put back a label that was removed. */}}
{{- define "na.addMissing" -}}
{{- $values := first . }}
{{- range $key, $default := last . }}
{{- if not (hasKey $values $key) }}
{{- $_ := set $values $key $default }}
{{- else if and (ne $key "labels") (kindIs "map" $default) (kindIs "map" (get $values $key)) }}
{{- include "na.addMissing" (list (get $values $key) $default) }}
{{- end }}
{{- end }}
{{- end }}
