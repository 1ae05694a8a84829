name: a cut that makes a pod unready is taken back, and its floor fades
resize: {nodeRoom: Release, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - for: 1h
    usage: {app: {cpu: 100m, memory: 100Mi}}
    probe: {fails: {below: {cpu: 300m}}}
    expect: {app.cpu: 2, app.cpu.reason: HarmfulCut, resizes: 2, revertedCuts: 1, new.app.cpu: 2}
  - {for: 22h, event: restart-operator, expect: {resizes: 0}}
  - {for: 25h30m, expect: {app.cpu: 980m..1050m, rises: 0}}
---
name: so is one that makes it restart
resize: {nodeRoom: Release, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 500m, memory: 100Mi}}, expect: {app.cpu: 600m}}
  - {for: 1m, event: crash, expect: {app.cpu: 2, app.cpu.reason: CutReverted}}
---
name: a restart long after a cut is not its doing
resize: {nodeRoom: Release, headroomPercent: 20, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 40m, usage: {app: {cpu: 500m, memory: 100Mi}}}
  - {for: 5m, event: crash, expect: {app.cpu: 600m, revertedCuts: 0}}
---
name: nor is a restart of a pod that was restarting before it
resize: {nodeRoom: Release, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 12m, usage: {app: {cpu: 500m, memory: 100Mi}}}
  - {for: 8m, event: crash, expect: {app.cpu: 600m}}
  - {for: 5m, event: crash, expect: {app.cpu: 600m, revertedCuts: 0}}
---
name: throttling under a lowered limit brings the limit back
resize: {nodeRoom: Release, limits: Follow, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 100m, memory: 100Mi}}
    pressure: {throttled: 0.6, below: {cpu: 500m}}
    expect: {app.cpu: 1, app.cpu.limit: 2, revertedCuts: 1}
---
name: a stall on memory brings its memory back, and leaves its CPU
resize: {nodeRoom: Release, headroomPercent: 20, scaleDown: {minHistory: 0s}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 100m, memory: 100Mi}}
    pressure: {memory: 0.3, below: {memory: 1Gi}}
    expect: {app.memory: 1Gi, app.cpu: 120m, revertedCuts: 1}
---
name: a stall that was there before the cut reverts nothing, but widens the margin
resize: {nodeRoom: Release, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 1d, usage: {app: {cpu: {days: 1, otherwise: 500m}, memory: 100Mi}}}
  - {for: 4h, expect: {app.cpu: 500m..560m}}
  - {for: 2h, pressure: {cpu: 0.3}, expect: {app.cpu: 900m..1200m, revertedCuts: 0}}
  - {for: 20m, resize: {nodeRoom: Release, headroomPercent: 0, resources: {cpu: {}}}, expect: {app.cpu: 500m..520m, revertedCuts: 0}}
---
name: a large cut goes to one pod, and after the wait to the rest and to new pods
resize: {nodeRoom: Release, headroomPercent: 20, canary: {wait: 30m}, resources: {cpu: {}}}
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - for: 40m
    usage: {app: {cpu: 500m, memory: 100Mi}}
    expect: {0.app.cpu: 600m, 1.app.cpu: 2, 1.app.cpu.reason: Canary, new.app.cpu: 2}
  - {for: 10m, expect: {app.cpu: 600m, new.app.cpu: 600m}}
---
name: a lone pod is its own canary, and new pods still wait
resize: {nodeRoom: Release, canary: {wait: 30m}, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 40m, usage: {app: {cpu: 500m, memory: 100Mi}}, expect: {app.cpu: 600m, new.app.cpu: 2}}
  - {for: 10m, expect: {new.app.cpu: 600m}}
---
name: a canary works where nodes keep room too
resize: {canary: {wait: 10m}, resources: {cpu: {}}}
workload:
  replicas: 3
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - for: 26h
    usage: {app: {cpu: 100m, memory: 100Mi}}
    probe: {fails: {below: {cpu: 1500m}}}
    expect: {app.cpu: 1800m..2, rises: 1, revertedCuts: 1}
---
name: an incident that uncut pods have too reverts nothing, and starts the wait again
resize: {nodeRoom: Release, headroomPercent: 20, canary: {wait: 30m}, resources: {cpu: {}}}
workload:
  replicas: 3
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 500m, memory: 100Mi}}, probe: {}}
  - {for: 20m, probe: {fails: {}}, expect: {resizes: 0}}
  - {for: 25m, probe: {}, expect: {resizes: 0, revertedCuts: 0}}
  - {for: 10m, expect: {app.cpu: 600m}}
---
name: a canary that stays down after such an incident gets its size back
resize: {nodeRoom: Release, canary: {wait: 1h}, resources: {cpu: {}}}
workload:
  replicas: 3
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 500m, memory: 100Mi}}, probe: {}}
  - {for: 5m, probe: {fails: {}}}
  - {for: 5m, probe: {fails: {below: {cpu: 1}}}, expect: {app.cpu: 2, revertedCuts: 1}}
---
name: a canary does not pass while the health check is missing
resize: {nodeRoom: Release, canary: {wait: 10m}, resources: {cpu: {}}}
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 500m, memory: 100Mi}}}
  - {for: 1h, healthCheck: missing, expect: {0.app.cpu: 600m, 1.app.cpu: 2, new.app.cpu: 2}}
  - {for: 1m, healthCheck: failing, expect: {app.cpu: 2}}
---
name: pods of two revisions grow, but are not cut
resize: {nodeRoom: Release}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2, memory: 100Mi}}}]
steps:
  - for: 30m
    event: second-revision
    usage: {app: {cpu: 500m, memory: 200Mi}}
    expect: {app.cpu: 2, app.cpu.reason: MidRollout, app.memory: 240Mi, new.app.cpu: 2}
  - {for: 2m, event: one-revision, expect: {app.cpu: 600m}}
---
name: a Guaranteed canary that gets its limit back for being unready is still judged
resize: {nodeRoom: Release, limits: Follow, canary: {wait: 10m}, resources: {cpu: {}}}
workload:
  replicas: 3
  containers: [{name: app, resources: {limits: {cpu: 1500m, memory: 1Gi}}}]
steps:
  - for: 3h
    usage: {app: {cpu: 200m, memory: 100Mi}}
    probe: {fails: {below: {cpu: 1}}}
    expect: {app.cpu: 1500m, resizes: 2, revertedCuts: 1}
---
name: a canary does not pass while it is being killed
resize: {nodeRoom: Release, canary: {wait: 10m}, resources: {cpu: {}}}
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 2}, limits: {memory: 200Mi}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 500m, memory: 100Mi}}}
  - {for: 1h, usage: {0.app: {cpu: 500m, memory: 300Mi}}, expect: {1.app.cpu: 2}}
---
name: siblings that always stall a little do not hide a canary that stalls a lot
resize: {nodeRoom: Release, headroomPercent: 20, canary: {wait: 30m}, resources: {cpu: {}}}
workload:
  replicas: 3
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 500m, memory: 100Mi}}, pressure: {cpu: 0.11}, expect: {0.app.cpu: 600m}}
  - {for: 5m, pressure: {cpu: 0.6, below: {cpu: 1}, others: 0.11}, expect: {app.cpu: 2, revertedCuts: 1}}
---
name: a pod that was created with a harmful size gets the earlier one too
resize: {nodeRoom: Release, resources: {cpu: {}}}
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 2}}}]
steps:
  - {for: 18m, usage: {app: {cpu: 500m, memory: 100Mi}}, expect: {new.app.cpu: 600m}}
  - {for: 1m, event: replace-last, expect: {1.app.cpu: 600m}}
  - {for: 5m, event: crash, expect: {app.cpu: 2, new.app.cpu: 2}}
