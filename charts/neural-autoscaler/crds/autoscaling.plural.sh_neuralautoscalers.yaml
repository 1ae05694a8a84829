# Generated from src/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: neuralautoscalers.autoscaling.plural.sh
spec:
  group: autoscaling.plural.sh
  scope: Namespaced
  names:
    kind: NeuralAutoscaler
    listKind: NeuralAutoscalerList
    plural: neuralautoscalers
    singular: neuralautoscaler
    shortNames:
      - nas
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Source
          type: string
          jsonPath: .spec.metrics.type
        - name: Samples
          type: integer
          jsonPath: .status.lastMetricsCount
        - name: Recommendation
          type: string
          jsonPath: .status.recommendation
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: Mode
          type: string
          jsonPath: .status.mode
          priority: 1
        - name: Request
          type: string
          jsonPath: .status.request
          priority: 1
        - name: Shortfall
          type: string
          jsonPath: .status.shortfall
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
              required:
                - metrics
              properties:
                metrics:
                  description: Where usage comes from.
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
                        targetRef:
                          description: Any owner of pods, at any depth. Its pods are found by ownership.
                          type: object
                          properties:
                            apiGroup:
                              description: Needed for a custom kind, such as argoproj.io for a Rollout.
                              type: string
                            kind:
                              description: Such as Deployment, CronJob, Pod or Rollout.
                              type: string
                              minLength: 1
                            name:
                              description: The workload's name.
                              type: string
                              minLength: 1
                          required:
                            - kind
                            - name
                        selector:
                          description: In place of targetRef, for pods that share no owner.
                          type: object
                          required:
                            - matchLabels
                          properties:
                            matchLabels:
                              description: Labels that the pods have.
                              type: object
                              additionalProperties:
                                type: string
                        resources:
                          description: "What to collect. Default: both."
                          type: array
                          items:
                            type: string
                            enum:
                              - cpu
                              - memory
                        namespace:
                          description: "The workload's namespace. Default: the autoscaler's own; any other needs the operator flag --allow-cross-namespace."
                          type: string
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
                        targetRef:
                          description: Any owner of pods, at any depth. Its pods are found by ownership.
                          type: object
                          properties:
                            apiGroup:
                              description: Needed for a custom kind, such as argoproj.io for a Rollout.
                              type: string
                            kind:
                              description: Such as Deployment, CronJob, Pod or Rollout.
                              type: string
                              minLength: 1
                            name:
                              description: The workload's name.
                              type: string
                              minLength: 1
                          required:
                            - kind
                            - name
                        selector:
                          description: In place of targetRef, for pods that share no owner.
                          type: object
                          required:
                            - matchLabels
                          properties:
                            matchLabels:
                              description: Labels that the pods have.
                              type: object
                              additionalProperties:
                                type: string
                        resources:
                          description: "What to collect. Default: both."
                          type: array
                          items:
                            type: string
                            enum:
                              - cpu
                              - memory
                        namespace:
                          description: "The workload's namespace. Default: the autoscaler's own; any other needs the operator flag --allow-cross-namespace."
                          type: string
                        query:
                          description: PromQL of your own, in place of the generated queries. It is forecast, and nothing is resized, even beside a targetRef.
                          type: string
                        queryType:
                          description: "How `query` is run. Default: query_range."
                          type: string
                          enum:
                            - query
                            - query_range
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
                  description: How to resize pods. Omit it to recommend only.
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
                lastFetchTime:
                  description: When usage was last read.
                  type: string
                  format: date-time
                lastResourceValues:
                  description: The latest usage of all pods together, in millicores and bytes.
                  type: object
                  additionalProperties:
                    type: string
                lastMetricsCount:
                  description: The number of samples taken of the longest series.
                  type: integer
                lastForecast:
                  description: The latest forecast.
                  type: object
                  properties:
                    horizon:
                      description: The number of steps forecast.
                      type: integer
                    modelVersion:
                      description: The forecaster in use.
                      type: string
                    peak:
                      description: For a query of your own, its forecast peak.
                      type: number
                lastResizeTime:
                  description: When a pod was last resized.
                  type: string
                  format: date-time
                recommendation:
                  description: The first container's recommendation, in one line.
                  type: string
                containers:
                  description: Recommendations, by container.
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
                        description: The recommendation for CPU.
                        type: object
                        properties:
                          recommendation:
                            description: "The request recommended for the median pod now. It moves with the forecast, so do not copy it to a manifest: use `fixed`."
                            type: string
                          lowest:
                            description: The lowest recommendation across pods.
                            type: string
                          highest:
                            description: The highest recommendation across pods.
                            type: string
                          forecast:
                            description: The median pod's forecast peak, without a margin.
                            type: string
                          rule:
                            description: The rule that decided the recommendation.
                            type: string
                          heldBy:
                            description: The rule that keeps the median pod's request from it, if any.
                            type: string
                          shortfall:
                            description: The most by which any pod is kept below its recommendation by its node or namespace.
                            type: string
                          model:
                            description: The forecaster in use for this series.
                            type: string
                          calibrated:
                            description: Whether the margin is learned from the series, and not a fixed headroom.
                            type: boolean
                          promisedRiskPercent:
                            description: For CPU without a fixed headroom, riskPercent.
                            type: number
                          observedRiskPercent:
                            description: For CPU, the share of steps over about a week in which usage exceeded the request, or in a dry run the recommendation.
                            type: number
                          peak:
                            description: "The observed peak: of three minutes for CPU, and of eight days for memory."
                            type: string
                          need:
                            description: What the median pod needs, with the margin and before any bound.
                            type: string
                          needRule:
                            description: The rule that decided that.
                            type: string
                          current:
                            description: The median pod's request.
                            type: string
                          next:
                            description: The request that the rules allow it now.
                            type: string
                          boundBy:
                            description: The object behind heldBy, such as a LimitRange.
                            type: string
                          heldUntil:
                            description: When heldBy will let a cut through, where that is known.
                            type: string
                            format: date-time
                          trace:
                            description: The rules that took the median pod's size from need to next, in order.
                            type: array
                            items:
                              type: object
                              properties:
                                rule:
                                  description: The rule's name.
                                  type: string
                                request:
                                  description: The request that it left.
                                  type: string
                                limit:
                                  description: The limit that it left, if that is not the pod's present one.
                                  type: string
                                reason:
                                  description: Why.
                                  type: string
                          newPodRequest:
                            description: The request that a new pod gets, or would get if the autoscaler resized pods.
                            type: string
                          rampTo:
                            description: The level of a recurring rise in usage that the forecast expects.
                            type: string
                          rampAt:
                            description: When that rise is expected, to half an hour.
                            type: string
                            format: date-time
                          aimedDaysShortPercent:
                            description: For memory with a learned margin of its own, what daysShortPercent should stay below.
                            type: number
                          daysShortPercent:
                            description: For memory, the share of pod-days over about two weeks on which usage passed the request, or in a dry run the recommendation.
                            type: number
                          ownMargin:
                            description: "With `headroom: Node`, why some pod keeps a margin of its own."
                            type: string
                          usage:
                            description: The median pod's memory, where file cache is a notable part of it.
                            type: object
                            properties:
                              unreclaimable:
                                description: What the kernel cannot take back.
                                type: string
                              fileCache:
                                description: The rest of the working set.
                                type: string
                          leak:
                            description: Set while memory has climbed steadily since each start.
                            type: object
                            properties:
                              growthPerDay:
                                description: How much it grows in a day.
                                type: string
                              max:
                                description: Its max, or the largest node if that is less.
                                type: string
                              maxTime:
                                description: When usage will reach that.
                                type: string
                                format: date-time
                          jvm:
                            description: For memory, set if the container runs a JVM.
                            type: object
                            properties:
                              heap:
                                description: The most that its heap may grow to.
                                type: string
                              liveHeap:
                                description: The week's peak of what is left after collection.
                                type: string
                              advisedHeap:
                                description: A heap that would suit that. Nothing applies it.
                                type: string
                              excess:
                                description: What all pods together request for heap above the advice.
                                type: string
                          fixed:
                            description: A size for the manifest that is safe without the operator. It needs two days.
                            type: object
                            properties:
                              request:
                                description: The request.
                                type: string
                              limit:
                                description: The limit that goes with it, if that is not the template's.
                                type: string
                              heldBy:
                                description: The rule that decided it, if usage did not.
                                type: string
                              riskPercent:
                                description: "How often a size from the earlier half of the days was exceeded in the later half: in half hours for CPU, and in days for memory."
                                type: number
                              days:
                                description: The days of history that it comes from.
                                type: integer
                      memory:
                        description: The recommendation for memory.
                        type: object
                        properties:
                          recommendation:
                            description: "The request recommended for the median pod now. It moves with the forecast, so do not copy it to a manifest: use `fixed`."
                            type: string
                          lowest:
                            description: The lowest recommendation across pods.
                            type: string
                          highest:
                            description: The highest recommendation across pods.
                            type: string
                          forecast:
                            description: The median pod's forecast peak, without a margin.
                            type: string
                          rule:
                            description: The rule that decided the recommendation.
                            type: string
                          heldBy:
                            description: The rule that keeps the median pod's request from it, if any.
                            type: string
                          shortfall:
                            description: The most by which any pod is kept below its recommendation by its node or namespace.
                            type: string
                          model:
                            description: The forecaster in use for this series.
                            type: string
                          calibrated:
                            description: Whether the margin is learned from the series, and not a fixed headroom.
                            type: boolean
                          promisedRiskPercent:
                            description: For CPU without a fixed headroom, riskPercent.
                            type: number
                          observedRiskPercent:
                            description: For CPU, the share of steps over about a week in which usage exceeded the request, or in a dry run the recommendation.
                            type: number
                          peak:
                            description: "The observed peak: of three minutes for CPU, and of eight days for memory."
                            type: string
                          need:
                            description: What the median pod needs, with the margin and before any bound.
                            type: string
                          needRule:
                            description: The rule that decided that.
                            type: string
                          current:
                            description: The median pod's request.
                            type: string
                          next:
                            description: The request that the rules allow it now.
                            type: string
                          boundBy:
                            description: The object behind heldBy, such as a LimitRange.
                            type: string
                          heldUntil:
                            description: When heldBy will let a cut through, where that is known.
                            type: string
                            format: date-time
                          trace:
                            description: The rules that took the median pod's size from need to next, in order.
                            type: array
                            items:
                              type: object
                              properties:
                                rule:
                                  description: The rule's name.
                                  type: string
                                request:
                                  description: The request that it left.
                                  type: string
                                limit:
                                  description: The limit that it left, if that is not the pod's present one.
                                  type: string
                                reason:
                                  description: Why.
                                  type: string
                          newPodRequest:
                            description: The request that a new pod gets, or would get if the autoscaler resized pods.
                            type: string
                          rampTo:
                            description: The level of a recurring rise in usage that the forecast expects.
                            type: string
                          rampAt:
                            description: When that rise is expected, to half an hour.
                            type: string
                            format: date-time
                          aimedDaysShortPercent:
                            description: For memory with a learned margin of its own, what daysShortPercent should stay below.
                            type: number
                          daysShortPercent:
                            description: For memory, the share of pod-days over about two weeks on which usage passed the request, or in a dry run the recommendation.
                            type: number
                          ownMargin:
                            description: "With `headroom: Node`, why some pod keeps a margin of its own."
                            type: string
                          usage:
                            description: The median pod's memory, where file cache is a notable part of it.
                            type: object
                            properties:
                              unreclaimable:
                                description: What the kernel cannot take back.
                                type: string
                              fileCache:
                                description: The rest of the working set.
                                type: string
                          leak:
                            description: Set while memory has climbed steadily since each start.
                            type: object
                            properties:
                              growthPerDay:
                                description: How much it grows in a day.
                                type: string
                              max:
                                description: Its max, or the largest node if that is less.
                                type: string
                              maxTime:
                                description: When usage will reach that.
                                type: string
                                format: date-time
                          jvm:
                            description: For memory, set if the container runs a JVM.
                            type: object
                            properties:
                              heap:
                                description: The most that its heap may grow to.
                                type: string
                              liveHeap:
                                description: The week's peak of what is left after collection.
                                type: string
                              advisedHeap:
                                description: A heap that would suit that. Nothing applies it.
                                type: string
                              excess:
                                description: What all pods together request for heap above the advice.
                                type: string
                          fixed:
                            description: A size for the manifest that is safe without the operator. It needs two days.
                            type: object
                            properties:
                              request:
                                description: The request.
                                type: string
                              limit:
                                description: The limit that goes with it, if that is not the template's.
                                type: string
                              heldBy:
                                description: The rule that decided it, if usage did not.
                                type: string
                              riskPercent:
                                description: "How often a size from the earlier half of the days was exceeded in the later half: in half hours for CPU, and in days for memory."
                                type: number
                              days:
                                description: The days of history that it comes from.
                                type: integer
                totals:
                  description: Requests over all pods as the scheduler counts them, less the containers that have no recommendation.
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
                conditions:
                  description: Ready, MetricsReady, ForecastReady and Resized; Movable with InPlaceOrMove; ReplicasAhead with replicasAhead; and Checkpointed, MemorySteady and CutsHealthy while they are false.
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
                historyStartTime:
                  description: After a reset of history, the time from which usage counts.
                  type: string
                  format: date-time
                replicasAhead:
                  description: With replicasAhead, the floor of replicas.
                  type: object
                  properties:
                    floor:
                      description: The floor in force; 0 for none above the HPA's own minimum.
                      type: integer
                    forecastFloor:
                      description: The floor that the forecast calls for, in force or not.
                      type: integer
                    lead:
                      description: How long its pods have been taking to become Ready.
                      type: string
                      pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                    plainOverloadedPercent:
                      description: The share of about the last week in which a model of the plain HPA left pods above 1.25 times its target.
                      type: number
                    overloadedPercent:
                      description: The same with our floor.
                      type: number
                    extraReplicasPercent:
                      description: The replica-hours that our floor added in that model.
                      type: number
                runs:
                  description: For pods that run to completion, the runs that sizes come from.
                  type: object
                  properties:
                    ended:
                      description: The runs on record, which are the last twenty at most.
                      type: integer
                    sampled:
                      description: Those that succeeded and were long enough to sample, since the template's last edit.
                      type: integer
                    lastTime:
                      description: When the last one ended.
                      type: string
                      format: date-time
                mode:
                  description: Recommend, DryRun, Resize, CutsPaused or Paused.
                  type: string
                request:
                  description: The first container's request now, in one line.
                  type: string
                shortfall:
                  description: The largest shortfall of any container, for each resource.
                  type: string
                window:
                  description: The window that is in effect, and when it closes.
                  type: string
                team:
                  description: The workload's team label, if it has one of its own.
                  type: string
                workload:
                  description: What the fields below are about, as namespace/Kind/name.
                  type: string
                template:
                  description: The template's sizes, and those of injected containers. A new pod that differs from them is left alone.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                      - resource
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      resource:
                        description: The resource.
                        type: string
                        enum:
                          - cpu
                          - memory
                      request:
                        description: Its request.
                        type: string
                      limit:
                        description: Its limit.
                        type: string
                      goValue:
                        description: GOMAXPROCS, or GOMEMLIMIT in bytes.
                        type: integer
                      javaHeap:
                        description: The JVM's -Xmx.
                        type: string
                      editTime:
                        description: When an edit of it was seen.
                        type: string
                        format: date-time
                      raiseTime:
                        description: When an edit that raised it was seen.
                        type: string
                        format: date-time
                newPods:
                  description: The sizes that the webhook gives to new pods.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                      - resource
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      resource:
                        description: The resource.
                        type: string
                        enum:
                          - cpu
                          - memory
                      request:
                        description: Its request.
                        type: string
                      limit:
                        description: Its limit.
                        type: string
                      goValue:
                        description: GOMAXPROCS, or GOMEMLIMIT in bytes.
                        type: integer
                      place:
                        description: A StatefulSet's pod or a DaemonSet's node pool that needs more than the rest.
                        type: string
                newPodsWithdrawn:
                  description: Set while new pods get their template's sizes, because pods with the operator's could not start.
                  type: object
                  properties:
                    message:
                      description: Why they could not start.
                      type: string
                    retryTime:
                      description: When new pods are sized again. An edit of the spec ends the wait.
                      type: string
                      format: date-time
                oomKills:
                  description: Recent OOM kills and evictions for memory, by container.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      floor:
                        description: The memory that the kill calls for. It holds for a day, then halves each day.
                        type: string
                      time:
                        description: When it was last killed.
                        type: string
                        format: date-time
                heldByMin:
                  description: What only `min` keeps up, and so is freed at once if that is lowered.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                      - resource
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      resource:
                        description: The resource.
                        type: string
                        enum:
                          - cpu
                          - memory
                      min:
                        description: The `min` that it was raised to.
                        type: string
                nextRestartedAt:
                  description: The annotation of a rollout that is about to start.
                  type: string
                rollout:
                  description: The latest rollout that the operator started.
                  type: object
                  required:
                    - phase
                  properties:
                    phase:
                      description: How it stands.
                      type: string
                      enum:
                        - Rolling
                        - Done
                        - Reverting
                        - Reverted
                    restartedAt:
                      description: The annotation given to the template.
                      type: string
                    previousRestartedAt:
                      description: The annotation that the template had before.
                      type: string
                    workloadUid:
                      description: The workload's UID.
                      type: string
                    generation:
                      description: The workload's generation once annotated.
                      type: integer
                    startTime:
                      description: When it started.
                      type: string
                      format: date-time
                    progressTime:
                      description: When it last made progress.
                      type: string
                      format: date-time
                    readyPods:
                      description: The most new pods that have been ready.
                      type: integer
                    newestReadyPodTime:
                      description: When the newest of those was created.
                      type: string
                      format: date-time
                    unavailableAtStart:
                      description: The pods that were down before it began.
                      type: integer
                    sizes:
                      description: The sizes that it is for.
                      type: array
                      items:
                        type: object
                        required:
                          - container
                          - resource
                        properties:
                          container:
                            description: The container's name.
                            type: string
                            minLength: 1
                          resource:
                            description: The resource.
                            type: string
                            enum:
                              - cpu
                              - memory
                          request:
                            description: Its request.
                            type: string
                          limit:
                            description: Its limit.
                            type: string
                          goValue:
                            description: GOMAXPROCS, or GOMEMLIMIT in bytes.
                            type: integer
                          place:
                            description: A StatefulSet's pod or a DaemonSet's node pool that needs more than the rest.
                            type: string
                    lastGood:
                      description: The sizes to go back to if it stalls.
                      type: array
                      items:
                        type: object
                        required:
                          - container
                          - resource
                        properties:
                          container:
                            description: The container's name.
                            type: string
                            minLength: 1
                          resource:
                            description: The resource.
                            type: string
                            enum:
                              - cpu
                              - memory
                          request:
                            description: Its request.
                            type: string
                          limit:
                            description: Its limit.
                            type: string
                          goValue:
                            description: GOMAXPROCS, or GOMEMLIMIT in bytes.
                            type: integer
                          place:
                            description: A StatefulSet's pod or a DaemonSet's node pool that needs more than the rest.
                            type: string
                    failures:
                      description: How many rollouts in a row have stalled.
                      type: integer
                    retryTime:
                      description: After a stall, when another may start. An edit of the spec clears it.
                      type: string
                      format: date-time
                moves:
                  description: Evictions by InPlaceOrMove.
                  type: object
                  properties:
                    day:
                      description: The start of the day that is counted.
                      type: string
                      format: date-time
                    count:
                      description: The pods moved on that day, with those below.
                      type: integer
                    pods:
                      description: The pods that are being moved.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - uid
                        properties:
                          name:
                            description: The pod's name.
                            type: string
                            minLength: 1
                          uid:
                            description: Its UID.
                            type: string
                            minLength: 1
                    startTime:
                      description: When the latest move started.
                      type: string
                      format: date-time
                    retryTime:
                      description: After a move for which no room came, when another may start.
                      type: string
                      format: date-time
                rollbackSizes:
                  description: After a release that needs far less memory, what new pods of earlier images get.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      images:
                        description: Hashes of the names of the earlier images.
                        type: array
                        items:
                          type: string
                      request:
                        description: The memory that they needed.
                        type: string
                      limit:
                        description: A limit that is clear of their peak.
                        type: string
                raisedMinReplicas:
                  description: Set while the HPA's minReplicas is raised, or is being left alone.
                  type: object
                  properties:
                    hpaVersion:
                      description: The HPA's resourceVersion after the first raise.
                      type: string
                    original:
                      description: Its minReplicas before that.
                      type: integer
                    retryTime:
                      description: After someone else's change, when it may be raised again. An edit of the spec clears it.
                      type: string
                      format: date-time
                    changedBy:
                      description: The field manager that made that change.
                      type: string
                    reverted:
                      description: Whether it was back to the original.
                      type: boolean
                ownerReverts:
                  description: Set while nothing is resized, because the pods' owner undid that.
                  type: object
                  properties:
                    message:
                      description: What the owner did.
                      type: string
                    retryTime:
                      description: When pods are resized again.
                      type: string
                      format: date-time
                startUps:
                  description: The CPU that containers have needed to start.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      limit:
                        description: A CPU limit that does not hold a start back.
                        type: string
                      request:
                        description: The CPU request for a start, if starts have stalled without it.
                        type: string
                      duration:
                        description: How long it takes to become Ready.
                        type: string
                        pattern: ^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$
                      boosted:
                        description: Whether a container that starts with less is given these.
                        type: boolean
                revertedCuts:
                  description: Cuts that did harm, and the floors that they have left.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                      - resource
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      resource:
                        description: The resource.
                        type: string
                        enum:
                          - cpu
                          - memory
                      floor:
                        description: The request before the cut. It holds for a day, then halves each day.
                        type: string
                      time:
                        description: When the cut was taken back.
                        type: string
                        format: date-time
                      message:
                        description: What happened.
                        type: string
                canaries:
                  description: The lowest requests that a canary has passed with.
                  type: array
                  items:
                    type: object
                    required:
                      - container
                      - resource
                    properties:
                      container:
                        description: The container's name.
                        type: string
                        minLength: 1
                      resource:
                        description: The resource.
                        type: string
                        enum:
                          - cpu
                          - memory
                      request:
                        description: Its request.
                        type: string
                      time:
                        description: When its wait ended. It counts for a week.
                        type: string
                        format: date-time
