{{- $selector := dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name "control-plane" "neural-autoscaler" | toJson }}
{apiVersion: v1, kind: ServiceAccount, metadata: {name: neural-autoscaler}}
---
apiVersion: v1
kind: Service
metadata: {name: neural-autoscaler-metrics}
spec:
  selector: {{ $selector }}
  ports: [{name: metrics, port: 8080, protocol: TCP, targetPort: metrics}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: neural-autoscaler
  labels: {{ $selector }}
spec:
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels: {{ $selector }}
    spec:
      serviceAccountName: neural-autoscaler
      containers:
        - name: manager
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          command: [/manager]
          args: [--leader-elect]
          env: [{name: MODEL_PATH, value: /models/chronos-2-onnx/model.onnx}]
          ports:
            - {name: metrics, containerPort: 8080, protocol: TCP}
            - {name: health, containerPort: 8081, protocol: TCP}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
{{- if .Values.sample.enabled }}
---
apiVersion: autoscaling.plural.sh/v1alpha1
kind: NeuralAutoscaler
metadata: {name: neural-autoscaler-sample}
spec:
  metrics:
    type: MetricsServer
    metricsServer: {targetRef: {kind: Deployment, name: api}, resources: [cpu, memory]}
{{- end }}
