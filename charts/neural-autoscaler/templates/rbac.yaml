{{- include "na.defaults" . -}}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "na.serviceAccount" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.serviceAccount.annotations | nindent 4 }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "na.name" . }}
  labels: {{- include "na.labels" . | nindent 4 }}
rules:
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalers, neuralautoscalerpauses, neuralautoscalernamespacepauses, gatedpodgroups]
    verbs: [list, watch]
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalers/status, neuralautoscalerpauses/status, neuralautoscalernamespacepauses/status, gatedpodgroups/status]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [pods, nodes, limitranges, resourcequotas]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, replicasets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  {{- range .Values.ownerResources }}
  - apiGroups: [{{ splitList "/" . | first | quote }}]
    resources: [{{ splitList "/" . | last | quote }}]
    verbs: [list, watch]
  {{- end }}
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch{{ if .Values.patchMinReplicas }}, patch{{ end }}]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [events]
    # It lists FailedCreate events, to learn why a pod that it sized was refused.
    verbs: [create, list]
  - apiGroups: [""]
    resources:
      - pods/resize
      {{- if semverCompare "<1.32.0-0" .Capabilities.KubeVersion.Version }}
      # This version has no resize subresource.
      - pods
      {{- end }}
    verbs: [patch]
  # The original project's Lease. We stand by while it is held.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [d90e9ec2.plural.sh]
    verbs: [get]
  {{- if .Values.policies.enabled }}
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalerpolicies]
    verbs: [list, watch]
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalerpolicies/status]
    verbs: [patch]
  - apiGroups: [autoscaling.plural.sh]
    resources: [neuralautoscalers]
    verbs: [create, patch, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  {{- end }}
  {{- if .Values.webhook.enabled }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [neural-autoscaler]
    verbs: [get, create, patch]
  {{- end }}
  {{- if and .Values.webhook.enabled .Values.rollouts.enabled }}
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [patch]
  # Only for the unready pod that a StatefulSet's stalled rollout leaves behind.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  {{- end }}
  {{- if include "na.patchesPods" . }}
  # Only to record a pod's size before its first resize or a boost, and to lift our own scheduling gate.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  {{- end }}
  {{- if .Values.gpuPlaceholders.enabled }}
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [scheduling.run.ai, scheduling.x-k8s.io]
    resources: [podgroups, queues]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    resourceNames: [neural-autoscaler-placeholder]
    verbs: [get]
  {{- end }}
  {{- if include "na.moves" . }}
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # To learn where a pod's replacement could run.
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, persistentvolumes]
    verbs: [get]
  # To learn whether the node for a CapacityBuffer is still starting.
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    resourceNames: [neural-autoscaler-placeholder]
    verbs: [get]
  {{- end }}
  {{- if .Values.prometheus.readSecrets }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "na.name" . }}
  labels: {{- include "na.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "na.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "na.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "na.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [neural-autoscaler]
    verbs: [get, update]
  # Checkpoints.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, create, update, delete]
  {{- if include "na.moves" . }}
  # Room for the replacements of pods that are moved.
  - apiGroups: [""]
    resources: [pods, podtemplates]
    verbs: [list, create, delete]
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [capacitybuffers]
    verbs: [get, create, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "na.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "na.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "na.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
