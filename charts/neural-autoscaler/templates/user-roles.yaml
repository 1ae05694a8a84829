# Whoever may view a namespace may see its autoscalers, which `explain` needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "na.name" . }}-view
  labels:
    {{- include "na.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalers, neuralautoscalerpolicies, neuralautoscalerpauses, neuralautoscalernamespacepauses, gatedpodgroups]
    verbs: [get, list, watch]
---
# For those on call: with `view`, it allows `pause`, `resume` and `undo`. It is bound to no one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "na.name" . }}-pause
  labels: {{- include "na.labels" . | nindent 4 }}
rules:
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalerpauses, neuralautoscalernamespacepauses]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/resize]
    verbs: [patch]
  {{- if .Values.patchMinReplicas }}
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [patch]
  {{- end }}
