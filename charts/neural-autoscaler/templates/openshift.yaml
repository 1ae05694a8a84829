{{- include "na.defaults" . -}}
{{- if (.Values.openshift).monitoring }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "na.name" . }}-monitoring
  labels: {{- include "na.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-monitoring-view}
subjects:
  - {kind: ServiceAccount, name: {{ include "na.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
{{- $namespaces := list }}
{{- if include "na.moves" . }}{{ $namespaces = append $namespaces .Release.Namespace }}{{ end }}
{{- if .Values.gpuPlaceholders.enabled }}
{{- $namespaces = append $namespaces (.Values.gpuPlaceholders.namespace | default .Release.Namespace) }}
{{- end }}
{{- range include "na.openshift" . | empty | ternary list (uniq $namespaces) }}
---
# Placeholders run as the pause image's user, 65535. This SCC is like restricted-v2, but allows
# any user other than root.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "na.name" $ }}-scc
  namespace: {{ . }}
  labels: {{- include "na.labels" $ | nindent 4 }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "na.name" $ }}-scc
  namespace: {{ . }}
  labels: {{- include "na.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "na.name" $ }}-scc}
subjects:
  - {kind: ServiceAccount, name: {{ include "na.serviceAccount" $ }}, namespace: {{ $.Release.Namespace }}}
{{- end }}
