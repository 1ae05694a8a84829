{{/* Taking over a release of the original project, pluralsh/neural-autoscaler. */}}

{{/* Not empty if the values name its image, which cannot run with our arguments. */}}
{{- define "na.hasOriginalImage" -}}
{{- if eq .Values.image.repository "ghcr.io/pluralsh/neural-autoscaler" }}true{{ end -}}
{{- end }}

{{/* Not empty while the cluster has its CRD, which drops the state that we keep in the status. */}}
{{- define "na.hasOriginalCrd" -}}
{{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "neuralautoscalers.autoscaling.plural.sh" }}
{{- range ($crd.spec).versions }}
{{- if not (dig "schema" "openAPIV3Schema" "properties" "status" "properties" "containers" "" .) }}true{{ end }}
{{- end }}
{{- end }}

{{/* A Deployment's selector cannot change, and its has one more label than ours. */}}
{{- define "na.originalSelector" -}}
{{- $present := lookup "apps/v1" "Deployment" .Release.Namespace (include "na.name" .) }}
{{- $label := (.Values.original).controlPlaneLabel | default (dig "spec" "selector" "matchLabels" "control-plane" "" $present) }}
{{- with $label }}control-plane: {{ quote . }}{{ end }}
{{- end }}

{{/* Only its image has a model at this path. */}}
{{- define "na.modelPath" -}}
{{- if ne (.Values.modelPath | default "") "/models/chronos-2-onnx/model.onnx" }}{{ .Values.modelPath | default "" }}{{ end -}}
{{- end }}

{{- define "na.refuseOriginalFlags" -}}
{{- range .Values.manager.args }}
{{- if regexMatch "^--?(model-family|timesfm-|onnx-runtime-|zap-)" . }}
{{- fail (printf "manager.args: %s is a flag of the original project; remove it" .) }}
{{- end }}
{{- end }}
{{- end }}
