{{- include "na.defaults" . -}}
{{- if or .Values.gpuPlaceholders.enabled (include "na.moves" .) }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: neural-autoscaler-placeholder
  labels: {{- include "na.labels" . | nindent 4 }}
description: Placeholders never preempt. Cluster Autoscaler ignores priorities below -10.
value: -1
preemptionPolicy: Never
{{- end }}
{{- if .Values.gpuPlaceholders.enabled }}
{{- $namespace := .Values.gpuPlaceholders.namespace | default .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "na.name" . }}-gpus
  labels: {{- include "na.labels" . | nindent 4 }}
rules:
  # A pod group's priority decides whether its queue's quota binds it.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "na.name" . }}-gpus
  labels: {{- include "na.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "na.name" . }}-gpus}
subjects:
  - {kind: ServiceAccount, name: {{ include "na.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "na.name" . }}-gpus
  namespace: {{ $namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "na.name" . }}-gpus
  namespace: {{ $namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "na.name" . }}-gpus}
subjects:
  - {kind: ServiceAccount, name: {{ include "na.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
