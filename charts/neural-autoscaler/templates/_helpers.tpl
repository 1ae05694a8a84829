{{- define "na.name" -}}
{{ .Values.fullnameOverride | default .Release.Name | trunc 55 | trimSuffix "-" }}
{{- end }}

{{- define "na.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{ .Values.serviceAccount.name | default (include "na.name" .) }}
{{- else -}}
{{ required "serviceAccount.name is needed when serviceAccount.create is false" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "na.selector" -}}
app.kubernetes.io/name: {{ .Values.nameOverride | default .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "na.labels" -}}
{{ include "na.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Not empty if the operator may evict. An upgrade with --reuse-values may bring no `moves` at all. */}}
{{- define "na.moves" -}}
{{- if and (.Values.moves).enabled .Values.webhook.enabled }}true{{ end -}}
{{- end }}

{{- define "na.patchesPods" -}}
{{- if or .Values.annotatePods (and .Values.webhook.enabled .Values.podGroups.enabled) }}true{{ end -}}
{{- end }}
