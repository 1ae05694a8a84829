name: Go variables follow the request exactly, and do not compound
resize: {strategy: Rollout, headroomPercent: 0}
workload:
  containers:
    - name: app
      env: [{name: GOMAXPROCS, value: "11"}, {name: GOMEMLIMIT, value: 100MiB}]
      resources: {requests: {cpu: 11, memory: 300Mi}}
steps:
  - for: 30m
    usage: {app: {cpu: 25, memory: 1000Mi}}
    expect: {app.cpu.go: 25, app.memory.go: 349525333, rollouts: 1}
  - for: 30m
    usage: {app: {cpu: 30100m, memory: 1200Mi}}
    expect: {app.cpu.go: 31, app.memory.go: 400Mi, rollouts: 1}
---
name: in place they follow the multi-day peak, and never go below the template
resize: {nodeRoom: Release}
workload:
  containers:
    - name: app
      env: [{name: GOMAXPROCS, value: "2"}, {name: GOMEMLIMIT, value: 500MiB}]
      resources: {requests: {cpu: 2, memory: 2000Mi}}
steps:
  - {for: 1h, usage: {app: {cpu: 200m, memory: 100Mi}}, expect: {new.app.cpu: 240m, new.app.cpu.go: 2}}
  - for: 3d
    usage: {app: {cpu: {days: 5, otherwise: 200m}, memory: 100Mi}}
    expect: {new.app.cpu: 200m..600m, new.app.cpu.go: 6, new.app.memory: 550Mi..610Mi, new.app.memory.go: 500Mi}
---
name: usage that follows GOMEMLIMIT settles
resize: {strategy: Rollout, limits: Follow}
workload:
  containers:
    - name: app
      env: [{name: GOMEMLIMIT, value: 900MiB}]
      resources: {limits: {cpu: 10m, memory: 1000Mi}}
steps:
  - {for: 1d, usage: {app: {cpu: 5m, memory: GOMEMLIMIT}}, expect: {app.memory: 1200Mi, rollouts: 1}}
  - {for: 14d, expect: {app.memory: 1100Mi..1200Mi, app.memory.go: 900Mi, rollouts: 0}}
---
name: it settles in place too, however often pods are replaced
workload:
  containers:
    - name: app
      env: [{name: GOMEMLIMIT, value: 980MiB}]
      resources: {requests: {cpu: 10m, memory: 1000Mi}}
steps:
  - {for: 1h, usage: {app: {cpu: 5m, memory: GOMEMLIMIT}}, expect: {app.memory: 1176Mi}}
  - {for: 1h, event: replace}
  - {for: 1h, event: replace}
  - {for: 1h, event: replace, expect: {app.memory: 1176Mi, app.memory.go: 980Mi}}
---
name: nor does it spiral down
resize: {strategy: Rollout}
workload:
  containers:
    - name: app
      env: [{name: GOMEMLIMIT, value: 500MiB}]
      resources: {requests: {cpu: 10m, memory: 1000Mi}}
steps:
  - {for: 20d, usage: {app: {cpu: 5m, memory: GOMEMLIMIT}}, expect: {app.memory: 575Mi..640Mi, app.memory.go: 500Mi}}
---
name: GOMEMLIMIT stays below the limit
resize: {strategy: Rollout}
workload:
  containers:
    - name: app
      env: [{name: GOMEMLIMIT, value: 1500MiB}]
      resources: {requests: {cpu: 10m, memory: 200Mi}, limits: {memory: 2000Mi}}
steps:
  - {for: 30m, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {app.memory: 600Mi, app.memory.go: 1800Mi}}
---
name: an edit of GOMEMLIMIT is not undone by the old pods
resize: {strategy: Rollout}
workload:
  replicas: 5
  containers:
    - name: app
      env: [{name: GOMEMLIMIT, value: 900MiB}]
      resources: {requests: {cpu: 10m, memory: 1100Mi}}
steps:
  - {for: 1h, usage: {app: {cpu: 5m, memory: GOMEMLIMIT}}}
  - for: 10m
    release:
      containers:
        - name: app
          env: [{name: GOMEMLIMIT, value: 3GiB}]
          resources: {requests: {cpu: 10m, memory: 4Gi}}
    expect: {app.memory: 4Gi, app.memory.go: 3Gi}
