name: what was cut is given back when an HPA comes
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 240Mi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 200m, memory: 200Mi}}, expect: {app.cpu: 240m}}
  - for: 1m
    objects:
      - {kind: HorizontalPodAutoscaler, metadata: {name: api}, spec: {metrics: [{resource: {name: cpu, target: {averageUtilization: 70}}}]}}
    expect: {app.cpu: 1, new.app.cpu: 1}
  - {for: 1h, expect: {resizes: 0}}
---
name: and by a rollout where nothing is resized
resize: {strategy: Rollout, scaleDown: {minHistory: 0s, maxPercent: 100}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 240Mi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 200m, memory: 200Mi}}, expect: {app.cpu: 240m}}
  - {for: 1h, resize: {strategy: Rollout, resources: {memory: {}}}, expect: {app.cpu: 1, resizes: 0, rollouts: 1}}
---
name: a raise of the template stands for a day
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 240Mi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 500m, memory: 200Mi}}}
  - for: 23h
    workload:
      containers: [{name: app, resources: {requests: {cpu: 2, memory: 240Mi}}}]
    expect: {app.cpu: 2, app.cpu.reason: ManualRaise, new.app.cpu: 2}
  - {for: 2h, expect: {app.cpu: 500m..600m}}
---
name: so does a raise of one pod, though we raise it further, and new pods do not inherit it
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 240Mi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 500m, memory: 200Mi}}}
  - {for: 1h, raise: {cpu: 3}, expect: {app.cpu: 3, new.app.cpu: 500m..600m}}
  - {for: 10m, usage: {app: {cpu: 4, memory: 200Mi}}, expect: {app.cpu: 4..8}}
  - {for: 22h, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 3..4}}
  - {for: 4h, expect: {app.cpu: 500m..2}}
---
name: what is owed waits behind someone else's stuck resize
resize: {scaleDown: {minHistory: 0s, maxPercent: 100}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 50m, memory: 250Mi}}, expect: {app.memory: 300Mi}}
  - {for: 1h, kubelet: defers, raise: {cpu: 3}, resize: {resources: {cpu: {}}}, expect: {resizes: 0}}
  - {for: 2m, kubelet: works, expect: {app.cpu: 3, app.memory: 1Gi}}
