name: a database that fills any limit neither grows nor is cut
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1Gi}, limits: {memory: 2Gi}}}]
steps:
  - for: 2d
    usage: {app: {cpu: 5m, memory: 200Mi, cache: 100Gi}}
    expect: {app.memory: 1Gi, app.memory.limit: 2Gi, app.memory.rule: FileCache, new.app.memory: 1Gi, new.app.memory.limit: 2Gi}
  - for: 6h
    usage: {app: {cpu: 5m, memory: 200Mi, cache: 100Gi, unsplit: true}}
    expect: {resizes: 0}
  - for: 5m
    usage: {app: {cpu: 5m, memory: 1200Mi, cache: 100Gi}}
    expect: {app.memory: 1500Mi..1510Mi, app.memory.limit: 2Gi}
  - for: 1h
    usage: {app: {cpu: 5m, memory: 1900Mi, cache: 100Gi}}
    expect: {app.memory.limit: 2400Mi..2500Mi, kills: 0}
---
name: nor does a Guaranteed one, in place or by rollout
resize: {limits: Follow, strategy: InPlaceOrRollout}
workload:
  replicas: 2
  containers: [{name: app, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}], resources: {limits: {cpu: 10m, memory: 1G}}}]
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 200Mi, cache: 100Gi}}, expect: {app.memory: 953Mi..954Mi, new.app.memory: 953Mi..954Mi, rollouts: 0}}
---
name: a cache that leaves its limit empty is cut like any usage
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 2Gi}}}]
steps:
  - {for: 30h, usage: {app: {cpu: 5m, memory: 200Mi, cache: 800Mi}}, expect: {app.memory: 1040Mi..1070Mi}}
---
name: without the split, cache passes for need
resize: {resources: {memory: {max: 4Gi}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1Gi}, limits: {memory: 2Gi}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 5m, memory: 200Mi, cache: 100Gi, unsplit: true}}, expect: {app.memory: 4Gi}}
