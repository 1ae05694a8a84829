{{- if .Values.namespaceAdmins }}
# Kubernetes adds these rules to its `admin` role, which a RoleBinding confines to one namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "na.name" . }}-namespace-admin
  labels:
    {{- include "na.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  # Not their status, which the webhook takes new pods' sizes from.
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalers, neuralautoscalernamespacepauses]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/resize]
    verbs: [patch]
{{- end }}
