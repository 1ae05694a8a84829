image:
  # A published chart names its own image here. In a checkout this names no public registry, so
  # push an image of your own or load it onto the nodes (see the README).
  repository: localhost/neural-autoscaler
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 1
# Keep this on: even one replica overlaps with its successor during an upgrade.
leaderElect: true
# 0 logs information, warnings and errors; anything higher adds debug logs.
logLevel: 0

# The time between ticks.
sampleInterval: 20s
# Recommend only, whatever the autoscalers say.
dryRun: false
# Lets whoever can create a NeuralAutoscaler read and resize workloads in any namespace.
allowCrossNamespace: false
kubeApiQps: 50

# A Chronos-2 checkpoint in the container. Empty: the one bundled in the image, if any.
modelPath: ""
# The cores that the model may use on average.
modelCpuBudget: 250m

# How long a pod may wait for a size in place before that counts as failed.
resizeTimeout: 5m

# Before its first resize, a container that is not as its template says, such as an injected
# sidecar, has its size recorded on its pod. Without the right to patch pods it is never cut, and no
# start is boosted.
# podGroups brings that right; set this to keep it when they or the webhook are off.
annotatePods: false
# Lets whoever has the `admin` role in a namespace create autoscalers, pause and undo there. Set
# prometheus.allowedUrls with it.
namespaceAdmins: false
# The label of a workload, or else of its namespace, that names its team. Empty means `team`.
teamLabel: ""
# Custom kinds that stand between a targetRef and its pods, such as
# core.strimzi.io/v1beta2/strimzipodsets for a Kafka. The operator may then list and watch them.
ownerResources: []

# Gives new pods their sizes. The API server must be able to reach this port of the pods.
webhook:
  enabled: true
  port: 9443

rollouts:
  # Without this, the operator has no right to patch workloads or delete pods.
  enabled: true
  maxConcurrent: 3
  # For StatefulSets and DaemonSets. A Deployment has its own progressDeadlineSeconds.
  timeout: 10m

# For `strategy: InPlaceOrMove`.
moves:
  # Without this, the operator has no right to evict, and keeps room as for InPlace.
  enabled: false
  # The workloads whose pods may be moving at once.
  maxConcurrent: 10
  # How long a move may wait for a node.
  timeout: 10m

# Lets `replicasAhead` raise the minReplicas of an HPA. It takes the right to patch HPAs. KEDA's
# need neither.
patchMinReplicas: false

# Keeps the autoscalers of NeuralAutoscalerPolicies. It takes the right to write NeuralAutoscalers.
policies:
  enabled: true

# Gates and releases the members of GatedPodGroups. It takes the right to patch pods.
podGroups:
  enabled: true

# Shows node autoscalers the demand of pods that share GPUs.
gpuPlaceholders:
  enabled: false
  # It must exist. Default: the release's. Avoid KAI's kai-scale-adjust: a pending pod there stops
  # KAI from sharing any further GPU.
  namespace: ""
  schedulerName: kai-scheduler
  # Placeholders for moves use it too.
  image: registry.k8s.io/pause:3.10
  maxGpus: 64
  timeout: 20m
  # What a node is taken to offer where none shows it, as in a pool that is scaled to zero.
  unknownNode: {gpuMemory: 16Gi, cpu: 15, memory: 56Gi}

# On uninstall, a Job lifts our gates, puts back any raised minReplicas, and deletes placeholders
# and CapacityBuffers. It needs the image.
cleanup:
  enabled: true

prometheus:
  # Base URLs that autoscalers may query, such as http://prometheus.monitoring:9090. Empty: any.
  allowedUrls: []
  # Lets the operator get Secrets, for Prometheus credentials. It uses only those that opt in.
  readSecrets: true
  # Servers that the operator signs in to as itself, when an autoscaler names exactly that URL. Any
  # autoscaler may then query them. Each has a url, and may have a caFile and a tenant.
  #   - url: https://aps-workspaces.eu-west-1.amazonaws.com/workspaces/ws-1234
  #     sigv4Region: eu-west-1
  #   - url: https://prometheus.example.com
  #     tokenFile: /var/run/prometheus/token
  identities: []

openshift:
  # Whether pods must suit OpenShift's SCCs. `auto` asks the cluster; `helm template` cannot.
  enabled: auto
  # Lets autoscalers read https://thanos-querier.openshift-monitoring.svc:9091 as the operator.
  monitoring: false

# For moving from the original project, pluralsh/neural-autoscaler.
original:
  # The operator stands by while the original leads in the release's namespace, in
  # neural-autoscaler-system or in one of these.
  namespaces: []
  # The value of `control-plane` in its Deployment's selector. `helm upgrade` finds it by itself;
  # set it where only `helm template` runs, as under Argo CD.
  controlPlaneLabel: ""

# An autoscaler that resizes the Deployment `api` in the release's namespace.
sample:
  enabled: false

metrics:
  enabled: true
  port: 8080
  # These two need the Prometheus Operator's CRDs, and the labels that your Prometheus selects.
  # Without it, load files/alerts.yaml as a rule file.
  serviceMonitor: {enabled: false, interval: 1m, labels: {}}
  alerts: {enabled: false, labels: {}}
  # A ConfigMap for Grafana's sidecar. Without that, import files/dashboard.json.
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi

# The pod's. The container always has a read-only root and no capabilities. On OpenShift, an ID of
# 65532 is left out, so that the cluster chooses one.
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

serviceAccount:
  create: true
  # Default: the chart's name, or `default` if none is created.
  name: ""
  annotations: {}

manager:
  # Added after the chart's own flags, which they override.
  args: []
  extraEnv: []
  extraVolumeMounts: []
# For the operator's pod, such as a sidecar that keeps a token file fresh, and their shared volume.
extraContainers: []
extraVolumes: []

nameOverride: ""
fullnameOverride: neural-autoscaler
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
