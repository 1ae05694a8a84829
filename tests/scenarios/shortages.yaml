name: a kill on a full node still raises the limit
node: {cpu: 4, memory: 396Mi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 128Mi}, limits: {memory: 512Mi}}}]
steps:
  - for: 3m
    usage: {app: {cpu: 5m, memory: 540Mi}}
    expect: {app.memory: 396Mi, app.memory.limit: 615Mi, kills: 1, new.app.memory.limit: 615Mi}
---
name: under an HPA on memory the limit alone rises
objects: &hpa
  - {kind: HorizontalPodAutoscaler, metadata: {name: api}, spec: {metrics: [{resource: {name: memory, target: {averageUtilization: 70}}}]}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 128Mi}, limits: {memory: 256Mi}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 5m, memory: 300Mi}}
    expect: {app.memory: 128Mi, app.memory.limit: 356Mi, kills: 1, new.app.memory: 128Mi, new.app.memory.limit: 356Mi}
---
name: a Guaranteed pod killed under an HPA is reported
objects:
  - {kind: HorizontalPodAutoscaler, metadata: {name: api}, spec: {metrics: [{resource: {name: memory, target: {averageUtilization: 70}}}]}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 256Mi}}}]
steps:
  - {for: 3m, usage: {app: {cpu: 5m, memory: 300Mi}}, expect: {resizes: 0, app.memory.reason: OOMUnderHPA}}
---
name: an Infeasible cut is withdrawn, and the rest goes on
resize: {scaleDown: {minHistory: 0s}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}}]
steps:
  - for: 25m
    kubelet: swaps
    usage: {app: {cpu: 500m, memory: 300Mi}}
    expect: {app.cpu: 600m, app.memory: 1Gi, resizes: 3}
  - for: 10m
    usage: {app: {cpu: 500m, memory: 1050Mi}}
    expect: {app.memory: 1Gi, app.memory.limit: 1229Mi..1400Mi, kills: 1..3}
  - {for: 3h, expect: {kills: 0, resizes: 0..8}}
---
name: a limit that the kubelet will not lower is withdrawn, with a back-off
resize: {limits: Follow, scaleDown: {minHistory: 0s, interval: 1m}, resources: {cpu: {}, memory: {}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 625m, memory: 1Gi}}}]
steps:
  - for: 20m
    kubelet: caches
    usage: {app: {cpu: 500m, memory: 300Mi}}
    expect: {app.memory.limit: 1Gi, resizes: 2}
  - {for: 10m, usage: {app: {cpu: 1, memory: 300Mi}}, expect: {app.cpu: 1..2}}
---
name: a kill does not wait for a Deferred resize
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}, limits: {memory: 300Mi}}}]
steps:
  - {for: 17m, kubelet: defers, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 600m}}
  - {for: 1m, usage: {app: {cpu: 500m, memory: 320Mi}}, expect: {app.cpu: 100m, app.memory.limit: 400Mi}}
---
name: with no source for long it goes back up
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 240Mi}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 1500m, memory: 200Mi}}}
  - {for: 6h, usage: {app: {cpu: 200m, memory: 200Mi}}, expect: {app.cpu: 200m..400m}}
  - {for: 9m, source: down, expect: {resizes: 0}}
  - {for: 1h, expect: {app.cpu: 1495m..1505m, new.app.cpu: 1495m..1505m, resizes: 1}}
---
name: a new pod is not born to fit a full node
node: {cpu: 4, memory: 8Gi}
resize: {headroomPercent: 20, nodeRoom: Release}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1800m, memory: 240Mi}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 690m, memory: 200Mi}}, expect: {app.cpu: 828m}}
  - for: 10m
    neighbours: {cpu: 3172m}
    usage: {app: {cpu: 1500m, memory: 200Mi}}
    expect: {app.cpu: 828m, app.cpu.reason: NodeFull, new.app.cpu: 1800m}
---
name: growth below an init container takes no room
node: {cpu: 2, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
  initContainers: [{name: setup, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 600m, new.app.cpu: 600m}}
  - {for: 5m, usage: {app: {cpu: 3, memory: 200Mi}}, expect: {app.cpu: 2, app.cpu.reason: NodeTooSmall}}
---
name: the limit rises for a kill though another rule asks for more
node: {cpu: 4, memory: 2Gi}
resize: {resources: {memory: {min: 1Gi}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 128Mi}, limits: {memory: 512Mi}}}]
steps:
  - for: 3m
    neighbours: {memory: 1920Mi}
    usage: {app: {cpu: 5m, memory: 540Mi}}
    expect: {app.memory: 128Mi, app.memory.limit: 615Mi..1Gi, kills: 1}
---
name: another's pending resize of what is not ours gives way to a kill
resize: {resources: {memory: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}, limits: {memory: 300Mi}}}]
steps:
  - {for: 30m, kubelet: defers, raise: {cpu: 3}, usage: {app: {cpu: 50m, memory: 200Mi}}, expect: {app.cpu: 3}}
  - {for: 1m, usage: {app: {cpu: 50m, memory: 320Mi}}, expect: {app.cpu: 100m, app.memory.limit: 400Mi}}
---
name: a kill under a limit that we lowered gives the whole limit back
resize: {containerName: "*", limits: Follow, resources: {memory: {}}}
workload:
  containers:
    - {name: app, resources: {limits: {cpu: 1, memory: 4Gi}}}
    - {name: log, resources: {requests: {cpu: 10m, memory: 1Gi}, limits: {memory: 4Gi}}}
steps:
  - for: 3d
    usage: {app: &calm {cpu: 5m, memory: 200Mi}, log: *calm}
    expect: {app.memory.limit: 250Mi..300Mi, log.memory.limit: 800Mi..1Gi}
  - for: 5m
    usage: {app: &hungry {cpu: 5m, memory: 3Gi}, log: *hungry}
    expect: {kills: 2, app.memory.limit: 4Gi..5Gi, new.app.memory.limit: 4Gi..5Gi, log.memory.limit: 4Gi..17Gi}
---
name: what cannot be given back does not freeze the rest
resize: {scaleDown: {minHistory: 0s, maxPercent: 100}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 100m, memory: 250Mi}}, expect: {app.memory: 300Mi}}
  - {for: 5m, kubelet: swaps, resize: {resources: {cpu: {}}}, expect: {app.memory: 300Mi}}
  - {for: 5m, usage: {app: {cpu: 1, memory: 250Mi}}, expect: {app.cpu: 1..2}}
  - {for: 6h, expect: {resizes: 0..12}}
---
name: a raise that 1.33 cannot take back is left pending
kubernetes: 33
resize: {resources: {memory: {}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]
steps:
  - {for: 1h, kubelet: refuses, usage: {app: {cpu: 50m, memory: 1000Mi}}, expect: {app.memory.limit: 1229Mi..1300Mi, resizes: 1}}
