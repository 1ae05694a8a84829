{{- define "na.name" -}}
{{ .Values.fullnameOverride | default .Release.Name | trunc 55 | trimSuffix "-" }}
{{- end }}

{{- define "na.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{ .Values.serviceAccount.name | default (include "na.name" .) }}
{{- else -}}
{{ .Values.serviceAccount.name | default "default" }}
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

{{/* Not empty if the operator may evict. */}}
{{- define "na.moves" -}}
{{- if and .Values.moves.enabled .Values.webhook.enabled }}true{{ end -}}
{{- end }}

{{- define "na.patchesPods" -}}
{{- if or .Values.annotatePods (and .Values.webhook.enabled .Values.podGroups.enabled) }}true{{ end -}}
{{- end }}

{{- define "na.image" -}}
{{- if include "na.hasOriginalImage" . -}}
{{ index .Chart.Annotations "autoscaling.plural.sh/image" }}:{{ .Chart.AppVersion }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{/* Not empty on OpenShift. */}}
{{- define "na.openshift" -}}
{{- $said := (.Values.openshift).enabled }}
{{- if kindIs "bool" $said | ternary $said (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}true{{ end -}}
{{- end }}

{{/* OpenShift's restricted SCC chooses the IDs itself, and refuses the chart's default ones. */}}
{{- define "na.podSecurityContext" -}}
{{- $context := .Values.securityContext | default dict }}
{{- if include "na.openshift" . }}
{{- range $field := list "runAsUser" "runAsGroup" }}
{{- if eq (int (get $context $field)) 65532 }}{{ $context = omit $context $field }}{{ end }}
{{- end }}
{{- end }}
{{- toYaml $context }}
{{- end }}
