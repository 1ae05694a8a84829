name: a passing kubelet error is not remembered
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - {for: 18m, kubelet: fails, usage: {app: {cpu: 416m, memory: 200Mi}}, expect: {app.cpu: 500m}}
  - {for: 2m, kubelet: works}
  - {for: 2m, usage: {app: {cpu: 666m, memory: 200Mi}}, expect: {app.cpu: 800m..1}}
---
name: a BestEffort pod is sized at its next creation
workload:
  containers: [{name: app}]
steps:
  - for: 20m
    usage: {app: {cpu: 100m, memory: 100Mi}}
    expect: {resizes: 0, rollouts: 0, app.cpu.reason: BestEffort, new.app.cpu: 120m, new.app.memory: 120Mi}
  - {for: 20m, resize: {strategy: InPlaceOrRollout}, expect: {rollouts: 1, app.cpu: 120m}}
---
name: a Burstable pod whose requests reach its limits stays Burstable
resize: {headroomPercent: 25}
objects:
  - {kind: LimitRange, metadata: {name: caps}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 100Mi}, limits: {cpu: 1, memory: 1000Mi}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 800m, memory: 800Mi}}
    expect: {app.cpu: 999m, app.cpu.limit: 1, app.memory: 1000Mi, resizes: 1, new.app.cpu: 999m}
---
name: it asks for what fits and reports the shortfall
resize: {headroomPercent: 0, nodeRoom: Release}
node: {cpu: 8, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 200Mi}}}]
steps:
  - for: 1h
    neighbours: {cpu: 6}
    usage: {app: {cpu: 4, memory: 200Mi}}
    expect: {app.cpu: 2, app.cpu.shortfall: 2, app.cpu.reason: NodeFull, resizes: 1, new.app.cpu: 2}
  - {for: 2m, neighbours: {cpu: 5990m}, expect: {resizes: 0}}
  - {for: 2m, neighbours: {cpu: 0}, expect: {app.cpu: 4}}
  - for: 5m
    usage: {app: {cpu: 12, memory: 200Mi}}
    expect: {app.cpu: 8, app.cpu.reason: NodeTooSmall, new.app.cpu: 8}
---
name: a stale Deferred request is withdrawn, and tried again later
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - {for: 20m, kubelet: defers, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 600m}}
  - {for: 10m, expect: {app.cpu: 100m, app.cpu.reason: Deferred, app.cpu.shortfall: 500m, resizes: 1}}
  - {for: 10m, kubelet: works, expect: {app.cpu: 600m}}
---
name: a Deferred request that is granted after all holds no later growth back
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - {for: 18m, kubelet: defers, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 600m}}
  - {for: 1m, kubelet: works, expect: {app.cpu: 600m, resizes: 0}}
  - {for: 1m, usage: {app: {cpu: 1, memory: 200Mi}}, expect: {app.cpu: 1200m..1400m}}
---
name: an Infeasible request is withdrawn at once
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - for: 25m
    kubelet: refuses
    usage: {app: {cpu: 500m, memory: 200Mi}}
    expect: {app.cpu: 100m, app.cpu.reason: Infeasible, resizes: 2, rollouts: 0}
  - {for: 5m, resize: {strategy: InPlaceOrRollout}, expect: {app.cpu: 600m, rollouts: 1}}
---
name: a resize that hangs times out
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 200m, memory: 240Mi}}}]
steps:
  - for: 30m
    kubelet: hangs
    usage: {app: {cpu: 250m, memory: 200Mi}, 1.app: {cpu: 166m, memory: 200Mi}}
    expect: {0.app.cpu.reason: ResizeStuck, 1.app.cpu.recommended: 200m, resizes: 1}
  - {for: 10m, resize: {strategy: InPlaceOrRollout}, expect: {rollouts: 1, 0.app.cpu: 300m}}
---
name: a full node calls for a rollout only after the timeout
resize: {strategy: InPlaceOrRollout}
node: {cpu: 4, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 240Mi}}}]
steps:
  - {for: 20m, neighbours: {cpu: 3}, usage: {app: {cpu: 2, memory: 200Mi}}, expect: {rollouts: 0}}
  - {for: 1h, expect: {rollouts: 1, app.cpu: 2400m}}
---
name: a restart policy sends only its own resource to a rollout
resize: {strategy: InPlaceOrRollout}
workload:
  containers:
    - name: app
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      resources: {requests: {cpu: 100m, memory: 240Mi}}
steps:
  - {for: 30m, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 600m, rollouts: 0}}
  - {for: 30m, usage: {app: {cpu: 500m, memory: 500Mi}}, expect: {app.memory: 600Mi, app.cpu: 600m, rollouts: 1}}
---
name: when the kubelet names no resource, memory gets a try of its own
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 100Mi}}}]
steps:
  - {for: 17m, kubelet: refuses, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {resizes: 2}}
  - {for: 5m, kubelet: works, expect: {app.cpu: 100m, app.memory: 240Mi}}
