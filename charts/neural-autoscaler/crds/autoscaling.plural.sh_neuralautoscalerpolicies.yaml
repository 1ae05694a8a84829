# Generated from src/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: neuralautoscalerpolicies.autoscaling.plural.sh
spec:
  group: autoscaling.plural.sh
  scope: Cluster
  names:
    kind: NeuralAutoscalerPolicy
    listKind: NeuralAutoscalerPolicyList
    plural: neuralautoscalerpolicies
    singular: neuralautoscalerpolicy
    shortNames:
      - nap
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Mode
          type: string
          jsonPath: .status.mode
        - name: Workloads
          type: integer
          jsonPath: .status.managed
        - name: CPU
          type: string
          jsonPath: .status.totals.cpuRequested
        - name: CPU-Advised
          type: string
          jsonPath: .status.totals.cpuApplicable
        - name: Memory
          type: string
          jsonPath: .status.totals.memoryRequested
        - name: Memory-Advised
          type: string
          jsonPath: .status.totals.memoryApplicable
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: CPU-Baseline
          type: string
          jsonPath: .status.totals.cpuBaseline
          priority: 1
        - name: Memory-Baseline
          type: string
          jsonPath: .status.totals.memoryBaseline
          priority: 1
        - name: Priority
          type: integer
          jsonPath: .spec.priority
          priority: 1
        - name: Shadowed
          type: integer
          jsonPath: .status.shadowed
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            spec:
              description: What is wanted.
              type: object
              properties:
                namespaceSelector:
                  description: "Default: all. The system namespaces and the operator's own are never covered."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that it must have.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Tests that it must pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: A label's name.
                            type: string
                            minLength: 1
                          operator:
                            description: The test.
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            description: For In and NotIn.
                            type: array
                            items:
                              type: string
                workloadSelector:
                  description: "By the workload's own labels. Default: all."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that it must have.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Tests that it must pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: A label's name.
                            type: string
                            minLength: 1
                          operator:
                            description: The test.
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            description: For In and NotIn.
                            type: array
                            items:
                              type: string
                kinds:
                  description: "Deployment, StatefulSet, DaemonSet, CronJob, Job, or a custom kind with its group, such as Rollout.argoproj.io. * is all but Job. Default: the first three."
                  type: array
                  items:
                    type: string
                groupBy:
                  description: Label names. Pods of no Deployment, StatefulSet, DaemonSet or CronJob get an autoscaler for each value of the first that they have. One item may join several names with commas.
                  type: array
                  items:
                    type: string
                priority:
                  description: "Of several policies that select a workload, the highest has it, and of those the oldest. Default: 0."
                  type: integer
                  minimum: -1000000.0
                  maximum: 1000000.0
                template:
                  description: The spec of each NeuralAutoscaler, less its target.
                  type: object
                  properties:
                    metrics:
                      description: "Where usage comes from. Default: metrics-server."
                      type: object
                      required:
                        - type
                      properties:
                        type:
                          description: Which of the two sections below is used.
                          type: string
                          enum:
                            - MetricsServer
                            - Prometheus
                        metricsServer:
                          description: Read the Kubernetes metrics API at each tick.
                          type: object
                          properties:
                            resources:
                              description: "What to collect. Default: both."
                              type: array
                              items:
                                type: string
                                enum:
                                  - cpu
                                  - memory
                        prometheus:
                          description: Read cAdvisor metrics, history included, from a Prometheus API.
                          type: object
                          required:
                            - url
                          properties:
                            url:
                              description: The base URL, with any path prefix.
                              type: string
                              minLength: 1
                            lookback:
                              description: "How much history to read at first. Default, and the most that is used: 14d."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                            step:
                              description: "The time between samples. Default: 1m."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                            window:
                              description: "The range of rate() and max_over_time(); it is widened if it cannot hold two scrapes. Default: the longest of two steps, three scrape intervals and 1m."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                            delay:
                              description: "How far short of now to stop reading. Default: until every pod's samples have arrived, for up to 15m; with `query`, 2m."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                            matchers:
                              description: "Labels that every series must have, such as `cluster: prod`."
                              type: object
                              additionalProperties:
                                type: string
                            labelNames:
                              description: For servers that name cAdvisor's labels differently.
                              type: object
                              properties:
                                namespace:
                                  description: "Default: namespace."
                                  type: string
                                pod:
                                  description: "Default: pod."
                                  type: string
                                container:
                                  description: "Default: container."
                                  type: string
                                cluster:
                                  description: "Default: cluster. Series that differ in it are never blended."
                                  type: string
                            headers:
                              description: Extra HTTP headers, such as X-Scope-OrgID. Not for secrets.
                              type: object
                              additionalProperties:
                                type: string
                            auth:
                              description: A token, with or without the Bearer prefix.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: A Secret in the autoscaler's namespace, labelled autoscaling.plural.sh/prometheus-auth=true.
                                  type: string
                                  minLength: 1
                                key:
                                  description: The key within the Secret.
                                  type: string
                                  minLength: 1
                                optional:
                                  description: Go on without it if the Secret or key does not exist.
                                  type: boolean
                            basicAuth:
                              description: HTTP basic authentication.
                              type: object
                              required:
                                - username
                                - password
                              properties:
                                username:
                                  description: The user name.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: A Secret in the autoscaler's namespace, labelled autoscaling.plural.sh/prometheus-auth=true.
                                      type: string
                                      minLength: 1
                                    key:
                                      description: The key within the Secret.
                                      type: string
                                      minLength: 1
                                    optional:
                                      description: Go on without it if the Secret or key does not exist.
                                      type: boolean
                                password:
                                  description: The password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: A Secret in the autoscaler's namespace, labelled autoscaling.plural.sh/prometheus-auth=true.
                                      type: string
                                      minLength: 1
                                    key:
                                      description: The key within the Secret.
                                      type: string
                                      minLength: 1
                                    optional:
                                      description: Go on without it if the Secret or key does not exist.
                                      type: boolean
                            tls:
                              description: Certificates for an https URL.
                              type: object
                              properties:
                                ca:
                                  description: PEM certificates to trust in place of the system's.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: A Secret in the autoscaler's namespace, labelled autoscaling.plural.sh/prometheus-auth=true.
                                      type: string
                                      minLength: 1
                                    key:
                                      description: The key within the Secret.
                                      type: string
                                      minLength: 1
                                    optional:
                                      description: Go on without it if the Secret or key does not exist.
                                      type: boolean
                                cert:
                                  description: A PEM client certificate.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: A Secret in the autoscaler's namespace, labelled autoscaling.plural.sh/prometheus-auth=true.
                                      type: string
                                      minLength: 1
                                    key:
                                      description: The key within the Secret.
                                      type: string
                                      minLength: 1
                                    optional:
                                      description: Go on without it if the Secret or key does not exist.
                                      type: boolean
                                key:
                                  description: The client certificate's PEM key.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: A Secret in the autoscaler's namespace, labelled autoscaling.plural.sh/prometheus-auth=true.
                                      type: string
                                      minLength: 1
                                    key:
                                      description: The key within the Secret.
                                      type: string
                                      minLength: 1
                                    optional:
                                      description: Go on without it if the Secret or key does not exist.
                                      type: boolean
                            resources:
                              description: "What to collect. Default: both."
                              type: array
                              items:
                                type: string
                                enum:
                                  - cpu
                                  - memory
                    forecast:
                      description: How far ahead to look.
                      type: object
                      properties:
                        horizon:
                          description: "How many steps to look ahead. Default: 12."
                          type: integer
                          minimum: 1.0
                          maximum: 10000.0
                        step:
                          description: "The length of a step in real time, whatever the sample interval. Default: 1m."
                          type: string
                          pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                        model:
                          description: Auto, the default, uses whichever of Builtin and Chronos2 has been forecasting the series better. Histogram is VPA's estimator.
                          type: string
                          enum:
                            - Auto
                            - Builtin
                            - Chronos2
                            - Histogram
                    resize:
                      description: How to resize pods. Omit it to recommend only. Here containerName defaults to *.
                      type: object
                      properties:
                        containerName:
                          description: "A container's name, or * for all, native sidecars included. Default: the template's first."
                          type: string
                        minChangePercent:
                          description: "Smaller changes are skipped. Default: 10, and once the margin is learned, 3 for CPU and 2 for memory."
                          type: number
                          minimum: 0.0
                          maximum: 100.0
                        dryRun:
                          description: Recommend in status, and change nothing.
                          type: boolean
                        strategy:
                          description: InPlace, the default, never restarts or replaces anything. Rollout replaces pods by the workload's rolling update. InPlaceOrRollout does so only where in place fails. InPlaceOrMove evicts a few pods when their node runs short, and so needs less room kept.
                          type: string
                          enum:
                            - InPlace
                            - InPlaceOrRollout
                            - Rollout
                            - InPlaceOrMove
                        nodeRoom:
                          description: Keep, the default, gives back only the CPU that a node's pods together will not need again. Release cuts each pod to its need of the moment, which is safe only where nothing else takes that room.
                          type: string
                          enum:
                            - Keep
                            - Release
                        maxMovesPerDay:
                          description: "With InPlaceOrMove, the most evictions in a day (UTC) for each replica. Default: 3."
                          type: number
                          minimum: 0.0
                          maximum: 100.0
                        withHPA:
                          description: Yield, the default, leaves alone a request whose utilisation an HPA scales on. Coexist cuts CPU while the HPA would be at its minimum, and never changes the HPA.
                          type: string
                          enum:
                            - Yield
                            - Coexist
                        replicasAhead:
                          description: Raise the floor of replicas before a forecast rise in load. For KEDA that is a gauge, and for a plain HPA a patch of minReplicas.
                          type: boolean
                        headroomPercent:
                          description: "A fixed margin in place of the learned one. Unset: 20 until calibrated, then from the risk."
                          type: number
                          minimum: 0.0
                          maximum: 1000.0
                        limits:
                          description: Keep, the default, never lowers a limit. Follow keeps the template's ratio of limit to request.
                          type: string
                          enum:
                            - Keep
                            - Follow
                        scaleDown:
                          description: How requests come down. Growth is never delayed.
                          type: object
                          properties:
                            interval:
                              description: "The least time between two cuts. Default: 15m for CPU in place, otherwise 1h."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                            maxPercent:
                              description: "The most that one cut takes; 0 forbids cuts. Default: 90 for CPU in place, otherwise 20."
                              type: number
                              minimum: 0.0
                              maximum: 100.0
                            minHistory:
                              description: "The history needed before the first cut. Default: none for CPU in place, otherwise 24h."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                        startUpBoost:
                          description: "Give a container the CPU that its starts have needed, until it is Ready. Default: true."
                          type: boolean
                        canary:
                          description: A cut of over 10% in place goes to one pod first, and later to the rest and to new pods.
                          type: object
                          properties:
                            wait:
                              description: "How long that pod must stay healthy. Default: 10m."
                              type: string
                              pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                        healthCheck:
                          description: With Prometheus. Above its max, recent cuts are taken back. Nothing is cut then, nor while it has no value.
                          type: object
                          required:
                            - query
                            - max
                          properties:
                            query:
                              description: PromQL, such as a latency. ${namespace} and ${name} stand for the workload's.
                              type: string
                              minLength: 1
                            max:
                              description: The highest value that is healthy.
                              type: number
                        resources:
                          description: If any resource is listed, only those listed are resized.
                          type: object
                          properties:
                            cpu:
                              description: Settings for CPU.
                              type: object
                              properties:
                                min:
                                  description: "The smallest request. Default: 10m, 32Mi."
                                  x-kubernetes-int-or-string: true
                                  pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                                max:
                                  description: "The largest request. Default: none."
                                  x-kubernetes-int-or-string: true
                                  pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                                minChangePercent:
                                  description: Overrides resize.minChangePercent.
                                  type: number
                                  minimum: 0.0
                                  maximum: 100.0
                                scaleDown:
                                  description: Overrides resize.scaleDown, field by field.
                                  type: object
                                  properties:
                                    interval:
                                      description: "The least time between two cuts. Default: 15m for CPU in place, otherwise 1h."
                                      type: string
                                      pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                                    maxPercent:
                                      description: "The most that one cut takes; 0 forbids cuts. Default: 90 for CPU in place, otherwise 20."
                                      type: number
                                      minimum: 0.0
                                      maximum: 100.0
                                    minHistory:
                                      description: "The history needed before the first cut. Default: none for CPU in place, otherwise 24h."
                                      type: string
                                      pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                                riskPercent:
                                  description: "The share of forecast steps in which mean usage may exceed the request. Default: 1."
                                  type: number
                                  minimum: 0.01
                                  maximum: 50.0
                            memory:
                              description: Settings for memory.
                              type: object
                              properties:
                                min:
                                  description: "The smallest request. Default: 10m, 32Mi."
                                  x-kubernetes-int-or-string: true
                                  pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                                max:
                                  description: "The largest request. Default: none."
                                  x-kubernetes-int-or-string: true
                                  pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                                minChangePercent:
                                  description: Overrides resize.minChangePercent.
                                  type: number
                                  minimum: 0.0
                                  maximum: 100.0
                                scaleDown:
                                  description: Overrides resize.scaleDown, field by field.
                                  type: object
                                  properties:
                                    interval:
                                      description: "The least time between two cuts. Default: 15m for CPU in place, otherwise 1h."
                                      type: string
                                      pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                                    maxPercent:
                                      description: "The most that one cut takes; 0 forbids cuts. Default: 90 for CPU in place, otherwise 20."
                                      type: number
                                      minimum: 0.0
                                      maximum: 100.0
                                    minHistory:
                                      description: "The history needed before the first cut. Default: none for CPU in place, otherwise 24h."
                                      type: string
                                      pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                                headroom:
                                  description: Pod, the default, gives each pod a margin over its own peak. Node lets a node's pods share one, which takes fewer nodes, and risks evictions if many peak at once.
                                  type: string
                                  enum:
                                    - Pod
                                    - Node
                        windows:
                          description: Busy times, dated or recurring, in which nothing is cut.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                description: Shown in the status.
                                type: string
                                minLength: 1
                              timeZone:
                                description: "Such as Europe/Berlin. Default: UTC."
                                type: string
                              start:
                                description: When a dated window opens, such as 2027-11-26 or 2027-11-26T08:00.
                                type: string
                              end:
                                description: When it closes. A date alone includes that day.
                                type: string
                              schedule:
                                description: When a recurring window opens, as in a CronJob.
                                type: string
                              duration:
                                description: How long it stays open. It is needed with schedule, and may replace end.
                                type: string
                                pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                              lead:
                                description: "How long before it opens pods grow and cuts stop. Default: 30m."
                                type: string
                                pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                              cpu:
                                description: "More CPU. Default: only no cuts."
                                type: object
                                properties:
                                  extraPercent:
                                    description: Request this much more than the usual peak and its margin.
                                    type: number
                                    minimum: 0.0
                                    maximum: 10000.0
                                  min:
                                    description: Request at least this, in each container that is resized.
                                    x-kubernetes-int-or-string: true
                                    pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                              memory:
                                description: "More memory. Default: only no cuts."
                                type: object
                                properties:
                                  extraPercent:
                                    description: Request this much more than the usual peak and its margin.
                                    type: number
                                    minimum: 0.0
                                    maximum: 10000.0
                                  min:
                                    description: Request at least this, in each container that is resized.
                                    x-kubernetes-int-or-string: true
                                    pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                              ignoreUsage:
                                description: "Forget its usage once it closes. Default: true, unless it comes every week."
                                type: boolean
                        containers:
                          description: Switches and bounds for single containers.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                description: The container's name.
                                type: string
                                minLength: 1
                              cpu:
                                description: Overrides for its CPU.
                                type: object
                                properties:
                                  enabled:
                                    description: Whether to resize it, whatever containerName and resources say.
                                    type: boolean
                                  min:
                                    description: "The smallest request. Default: as in resize.resources."
                                    x-kubernetes-int-or-string: true
                                    pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                                  max:
                                    description: "The largest request. Default: as in resize.resources."
                                    x-kubernetes-int-or-string: true
                                    pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                              memory:
                                description: Overrides for its memory.
                                type: object
                                properties:
                                  enabled:
                                    description: Whether to resize it, whatever containerName and resources say.
                                    type: boolean
                                  min:
                                    description: "The smallest request. Default: as in resize.resources."
                                    x-kubernetes-int-or-string: true
                                    pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                                  max:
                                    description: "The largest request. Default: as in resize.resources."
                                    x-kubernetes-int-or-string: true
                                    pattern: ^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$
                        keepManualRaise:
                          description: "How long a raise of the template, or anyone else's resize of a pod, is not cut. Default: 24h."
                          type: string
                          pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                        onDelete:
                          description: When this object is deleted, Keep, the default, leaves pods as they are. Restore raises what was cut, if the operator is running.
                          type: string
                          enum:
                            - Keep
                            - Restore
            status:
              description: What the operator saw and did.
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this is about.
                  type: integer
                mode:
                  description: Recommend or Resize.
                  type: string
                matched:
                  description: The workloads that its selectors match.
                  type: integer
                managed:
                  description: Those that have a NeuralAutoscaler from it.
                  type: integer
                ready:
                  description: Those whose NeuralAutoscaler is Ready.
                  type: integer
                yielded:
                  description: Those left to one written by hand, or to another policy.
                  type: integer
                shadowed:
                  description: Of those, the ones that another policy has.
                  type: integer
                optedOut:
                  description: Those annotated autoscaling.plural.sh/opt-out, or in a namespace that is.
                  type: integer
                totals:
                  description: Sums over the pods of its NeuralAutoscalers.
                  type: object
                  properties:
                    cpuRequested:
                      description: The CPU that they request.
                      type: string
                    cpuRecommended:
                      description: The CPU recommended for them.
                      type: string
                    memoryRequested:
                      description: The memory that they request.
                      type: string
                    memoryRecommended:
                      description: The memory recommended for them.
                      type: string
                    cpuKept:
                      description: The CPU that they hold above that, as room for their nodes' peaks.
                      type: string
                    memoryKept:
                      description: "The same for memory, with `headroom: Node`."
                      type: string
                    cpuBlocked:
                      description: The CPU that they lack because their nodes are full.
                      type: string
                    memoryBlocked:
                      description: The same for memory.
                      type: string
                    cpuBaseline:
                      description: The CPU that they would request with their templates' sizes.
                      type: string
                    memoryBaseline:
                      description: The same for memory.
                      type: string
                    cpuApplicable:
                      description: "The CPU that they would request once resized: the recommendation, as far as QoS, HPAs and the other rules allow it."
                      type: string
                    memoryApplicable:
                      description: The same for memory.
                      type: string
                observedRiskPercent:
                  description: The mean of its containers' observedRiskPercent, for CPU.
                  type: number
                daysShortPercent:
                  description: The mean of its containers' daysShortPercent, for memory.
                  type: number
                nodes:
                  description: The nodes that the whole cluster has now.
                  type: integer
                byNamespace:
                  description: The same for each of the 200 largest namespaces.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The namespace or team.
                        type: string
                      workloads:
                        description: How many of this policy's it has.
                        type: integer
                      totals:
                        description: Sums over the pods of its NeuralAutoscalers.
                        type: object
                        properties:
                          cpuRequested:
                            description: The CPU that they request.
                            type: string
                          cpuRecommended:
                            description: The CPU recommended for them.
                            type: string
                          memoryRequested:
                            description: The memory that they request.
                            type: string
                          memoryRecommended:
                            description: The memory recommended for them.
                            type: string
                          cpuKept:
                            description: The CPU that they hold above that, as room for their nodes' peaks.
                            type: string
                          memoryKept:
                            description: "The same for memory, with `headroom: Node`."
                            type: string
                          cpuBlocked:
                            description: The CPU that they lack because their nodes are full.
                            type: string
                          memoryBlocked:
                            description: The same for memory.
                            type: string
                          cpuBaseline:
                            description: The CPU that they would request with their templates' sizes.
                            type: string
                          memoryBaseline:
                            description: The same for memory.
                            type: string
                          cpuApplicable:
                            description: "The CPU that they would request once resized: the recommendation, as far as QoS, HPAs and the other rules allow it."
                            type: string
                          memoryApplicable:
                            description: The same for memory.
                            type: string
                      observedRiskPercent:
                        description: The mean of its containers' observedRiskPercent, for CPU.
                        type: number
                      daysShortPercent:
                        description: The mean of its containers' daysShortPercent, for memory.
                        type: number
                byTeam:
                  description: The same for each of the 200 largest teams.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The namespace or team.
                        type: string
                      workloads:
                        description: How many of this policy's it has.
                        type: integer
                      totals:
                        description: Sums over the pods of its NeuralAutoscalers.
                        type: object
                        properties:
                          cpuRequested:
                            description: The CPU that they request.
                            type: string
                          cpuRecommended:
                            description: The CPU recommended for them.
                            type: string
                          memoryRequested:
                            description: The memory that they request.
                            type: string
                          memoryRecommended:
                            description: The memory recommended for them.
                            type: string
                          cpuKept:
                            description: The CPU that they hold above that, as room for their nodes' peaks.
                            type: string
                          memoryKept:
                            description: "The same for memory, with `headroom: Node`."
                            type: string
                          cpuBlocked:
                            description: The CPU that they lack because their nodes are full.
                            type: string
                          memoryBlocked:
                            description: The same for memory.
                            type: string
                          cpuBaseline:
                            description: The CPU that they would request with their templates' sizes.
                            type: string
                          memoryBaseline:
                            description: The same for memory.
                            type: string
                          cpuApplicable:
                            description: "The CPU that they would request once resized: the recommendation, as far as QoS, HPAs and the other rules allow it."
                            type: string
                          memoryApplicable:
                            description: The same for memory.
                            type: string
                      observedRiskPercent:
                        description: The mean of its containers' observedRiskPercent, for CPU.
                        type: number
                      daysShortPercent:
                        description: The mean of its containers' daysShortPercent, for memory.
                        type: number
                conditions:
                  description: Ready; and Shadowed, while another policy has some of its workloads.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: What it is about.
                        type: string
                        minLength: 1
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        description: Why, in one word.
                        type: string
                      message:
                        description: Why, in a sentence.
                        type: string
                      observedGeneration:
                        description: The generation of the spec that it is about.
                        type: integer
                      lastTransitionTime:
                        description: When its status last changed.
                        type: string
                        format: date-time
