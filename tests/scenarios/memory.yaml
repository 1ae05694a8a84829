name: a pod that dies at start is raised without samples
resize: {minChangePercent: 100}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 64Mi}}}]
steps:
  - for: 1m
    usage: {app: {cpu: 5m, memory: 200Mi}}
    expect: {app.memory: 164Mi, app.memory.limit: 164Mi, app.memory.reason: OOMKill}
  - for: 5m
    expect: {app.memory: 264Mi, app.memory.limit: 264Mi, kills: 1, new.app.memory.limit: 264Mi}
---
name: kills at the cap do not compound, and the size comes back down
resize: {resources: {memory: {max: 2Gi}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1Gi}, limits: {memory: 1800Mi}}}]
steps:
  - for: 25m
    usage: {app: {cpu: 5m, memory: 5Gi}}
    expect: {app.memory: 2Gi, app.memory.limit: 2Gi, app.memory.reason: OOMAtMaximum, resizes: 1}
  - for: 23h
    usage: {app: {cpu: 5m, memory: 900Mi}}
    expect: {app.memory: 2Gi}
  - for: 2d
    expect: {app.memory: 936Mi..1000Mi, kills: 0, new.app.memory.limit: 1800Mi}
---
name: a restart of the operator does not count a kill twice
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m}, limits: {memory: 1000Mi}}}]
steps:
  - {for: 1m, usage: {app: {cpu: 5m, memory: 1001Mi}}, expect: {app.memory.limit: 1200Mi}}
  - {for: 5m, usage: {app: {cpu: 5m, memory: 500Mi}}, event: restart-operator, expect: {resizes: 0}}
---
name: raises that do not reach the cgroup stop
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m}, limits: {memory: 128Mi}}}]
steps:
  - for: 2h
    kubelet: pretends
    usage: {app: {cpu: 5m, memory: 400Mi}}
    expect: {app.memory.limit: 684Mi, app.memory.reason: ResizeIneffective, resizes: 3, rollouts: 0}
  - {for: 10m, resize: {strategy: InPlaceOrRollout}, expect: {rollouts: 1}}
  - {for: 10m, expect: {app.memory.limit: 684Mi, kills: 0, rollouts: 0}}
---
name: a limit is not lowered to near usage
resize: {limits: Follow, resources: {memory: {max: 600Mi}}, scaleDown: {minHistory: 0s, maxPercent: 100}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 900Mi}}}]
steps:
  - for: 1h
    usage: {app: {cpu: 500m, memory: 700Mi}}
    expect: {app.memory.limit: 900Mi, app.memory.reason: LimitNearUsage, resizes: 0}
---
name: a limit covers the peak of a start that one replica has at a time
resize: {limits: Follow}
age: 1h
workload:
  replicas: 3
  containers: [{name: app, resources: {requests: {cpu: 10m}, limits: {memory: 2Gi}}}]
steps:
  - for: 3d
    usage: {app: {cpu: 5m, memory: {start: 1100Mi, otherwise: 450Mi}}}
    expect: {app.memory: 480Mi..600Mi, app.memory.limit: 2Gi, new.app.memory.limit: 2Gi}
  - for: 12d
    event: replace
    expect: {app.memory: 1375Mi, new.app.memory.limit: 1375Mi, kills: 0}
---
name: memory is not cut below the heap that a process started with
resize: {containerName: "*", limits: Follow}
workload:
  containers:
    - name: go
      env: [{name: GOMEMLIMIT, value: 3GiB}]
      resources: {requests: {cpu: 10m}, limits: {memory: 4Gi}}
    - name: fixed
      args: [java, -Xms1g, -Xmx2g]
      resources: {requests: {cpu: 10m}, limits: {memory: 4Gi}}
    - name: share
      env: [{name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=75.0"}]
      resources: {requests: {cpu: 10m}, limits: {memory: 4Gi}}
steps:
  - for: 3d
    usage: {go: &calm {cpu: 5m, memory: 1200Mi}, fixed: *calm, share: *calm}
    expect:
      go.memory.limit: 3380Mi
      go.memory.reason: RuntimeHeap
      new.go.memory.go: 3Gi
      fixed.memory.limit: 2560Mi
      new.fixed.memory: 2560Mi
      share.memory.limit: 4Gi
      new.share.memory.limit: 4Gi
---
name: one heavy replica in twenty gets more, and the others do not
workload:
  replicas: 20
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 240Mi}, limits: {memory: 300Mi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 5m, memory: 200Mi}}}
  - {for: 10m, usage: {7.app: {cpu: 5m, memory: 1200Mi}}}
  - {for: 30m, expect: {7.app.memory: 1200Mi..1600Mi, 0.app.memory: 240Mi, kills: 0}}
---
name: a memory limit that 1.33 cannot lower is left to a rollout
kubernetes: 33
resize: {limits: Follow, resources: {memory: {}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 1000Mi}}}]
steps:
  - for: 25h
    usage: {app: {cpu: 500m, memory: 200Mi}}
    expect: {app.memory.reason: MemoryLimitFixed, resizes: 0, rollouts: 0}
  - for: 30m
    resize: {limits: Follow, resources: {memory: {}}, strategy: InPlaceOrRollout}
    expect: {app.memory.limit: 800Mi, rollouts: 1}
