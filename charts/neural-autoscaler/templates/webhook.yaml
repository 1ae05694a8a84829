{{- include "na.defaults" . -}}
{{- if .Values.webhook.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "na.name" . }}-webhook
  namespace: {{ .Release.Namespace }}
  labels: {{- include "na.labels" . | nindent 4 }}
spec:
  selector: {{- include "na.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
# The operator fills this in once it has a certificate. It is here so that it goes with the release.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: neural-autoscaler
  labels: {{- include "na.labels" . | nindent 4 }}
{{- end }}
