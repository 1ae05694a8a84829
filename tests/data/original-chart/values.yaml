fullnameOverride: neural-autoscaler
nameOverride: ""
image: {repository: ghcr.io/pluralsh/neural-autoscaler, tag: "", pullPolicy: IfNotPresent}
imagePullSecrets: []
replicaCount: 1
leaderElect: true
logLevel: 0
modelFamily: ""
modelPath: ""
manager: {args: [], extraEnv: []}
metrics: {enabled: true, port: 8080}
sample: {enabled: false}
serviceAccount: {create: true, name: "", annotations: {}}
securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
resources:
  requests: {cpu: 500m, memory: 2Gi}
  limits: {cpu: "2", memory: 4Gi}
affinity: {}
nodeSelector: {}
tolerations: []
