groups:
  - name: neural-autoscaler
    rules:
      - alert: NeuralAutoscalerDown
        expr: absent(neural_autoscaler_leader == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No replica of the operator is acting.
          description: Pods keep their sizes but cannot grow. Run `neural-autoscaler doctor`.
      - alert: NeuralAutoscalerNeedsAttention
        expr: max by (namespace, autoscaler, reason) (neural_autoscaler_problem)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.autoscaler }} reports {{ $labels.reason }}.'
          description: Run `neural-autoscaler explain` on its workload.
      - alert: NeuralAutoscalerRiskAbovePromise
        expr: >-
          neural_autoscaler_risk_observed_ratio > 2 * neural_autoscaler_risk_promised_ratio
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.autoscaler }} is short of CPU twice as often as promised.'
          description: A max, a quota or a full node may hold it down. Run `neural-autoscaler explain`.
      - alert: NeuralAutoscalerGrowthBlocked
        expr: >-
          neural_autoscaler_workload_growth_blocked > 0.1 * neural_autoscaler_workload_recommended
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: 'Full nodes keep {{ $labels.namespace }}/{{ $labels.autoscaler }} a tenth short of {{ $labels.resource }}.'
          description: No pod is Pending, so no node comes. Restart the workload, or use InPlaceOrMove.
      - alert: NeuralAutoscalerMovesFindNoRoom
        expr: sum(increase(neural_autoscaler_moves_total{outcome="timed_out"}[1h])) > 0
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: A pod should have moved, but no node came for it.
          description: Check the node autoscaler and its limits. The Movable condition names the workload.
      - alert: NeuralAutoscalerResizesFailing
        expr: >-
          sum(increase(neural_autoscaler_resizes_total{outcome=~"refused|failed"}[30m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The API server keeps refusing resizes.
          description: The Resized condition of the autoscaler has its message.
      - alert: NeuralAutoscalerRolloutStalled
        expr: sum(increase(neural_autoscaler_rollouts_total{outcome="stalled"}[1h])) > 0
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: A rollout stalled, and is going back to the last good sizes.
          description: Find out why the new pods did not become ready.
      - alert: NeuralAutoscalerSourceFailing
        expr: sum by (source) (increase(neural_autoscaler_source_failures_total[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: 'Usage cannot be read from {{ $labels.source }}.'
          description: Nothing shrinks meanwhile, and only an OOM kill makes a pod grow.
      - alert: NeuralAutoscalerPaused
        expr: max(neural_autoscaler_pauses) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: A pause has been in force for a day.
          description: The pods that it covers cannot grow. Run `neural-autoscaler resume`.
      - alert: NeuralAutoscalerWatchStale
        expr: max(neural_autoscaler_watch_stale) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The operator cannot follow the cluster.
          description: Pods only grow meanwhile. Its log names the watch; check its token, rights and network.
      - alert: NeuralAutoscalerCheckpointsFailing
        expr: sum(increase(neural_autoscaler_checkpoints_total{outcome="failed"}[30m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: State cannot be saved, so a restart would lose it.
          description: Check its rights on ConfigMaps, and any quota on them, in its own namespace.
      - alert: NeuralAutoscalerRateLimited
        expr: sum(increase(neural_autoscaler_postponements_total[2m])) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Cuts and statuses have been waiting for the rate limit for an hour.
          description: Growth goes first. Raise kubeApiQps if the API server has room.
