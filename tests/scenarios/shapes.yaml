name: each container has its own switches and bounds
resize:
  resources: {cpu: {}, memory: {min: 50Mi}}
  containers:
    - {name: app, memory: {enabled: false}}
    - {name: proxy, cpu: {enabled: true, min: 40m}, memory: {enabled: true}}
    - {name: log, cpu: {max: 1}}
workload:
  containers:
    - {name: app, resources: &small {requests: {cpu: 100m, memory: 16Mi}}}
    - {name: log, resources: *small}
  initContainers: [{name: proxy, restartPolicy: Always, resources: *small}]
steps:
  - for: 20m
    usage: {app: {cpu: 500m, memory: 200Mi}, proxy: &idle {cpu: 20m, memory: 10Mi}, log: *idle}
    expect: {app.cpu: 600m, app.memory: 16Mi, proxy.cpu: 40m, proxy.memory: 50Mi, log.cpu: 100m, new.proxy.cpu: 40m}
---
name: a primary comes back as large as it was
workload:
  kind: StatefulSet
  replicas: 3
  containers: [{name: db, resources: {requests: {cpu: 10m, memory: 1Gi}}}]
steps:
  - for: 30m
    usage: {db: {cpu: 50m, memory: 2000Mi}, 0.db: {cpu: 2, memory: 8000Mi}}
    expect: {new0.db.memory: 9600Mi, new0.db.cpu: 2400m, new1.db.memory: 2400Mi, new1.db.cpu: 60m}
---
name: a daemon is sized for its own node
workload:
  kind: DaemonSet
  replicas: 20
  containers: [{name: agent, resources: {requests: {cpu: 10m, memory: 50Mi}}}]
steps:
  - for: 30m
    usage: {agent: {cpu: 5m, memory: 100Mi}, 3.agent: {cpu: 5m, memory: 1500Mi}}
    expect: {3.agent.memory: 1800Mi, new3.agent.memory: 1800Mi, 4.agent.memory: 120Mi, new4.agent.memory: 120Mi}
---
name: CPU is back before the ramp on Monday
resize: {nodeRoom: Release}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - for: 13d23h
    usage: {app: {cpu: {weekdays: 2, otherwise: 200m}, memory: 200Mi}}
    expect: {app.cpu: 200m..400m}
  - {for: 10h, expect: {app.cpu: 2..3}}
  - {for: 6d, resize: {resources: {cpu: {scaleDown: {maxPercent: 0}}}}, expect: {app.cpu: 2..3}}
---
name: an edit of the template is a new baseline
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1Gi}}}]
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {new.app.memory: 520Mi..530Mi}}
  - for: 23h
    workload:
      containers: [{name: app, resources: {requests: {cpu: 10m, memory: 4Gi}}}]
    expect: {app.memory: 4Gi, new.app.memory: 4Gi}
  - {for: 90m, expect: {app.memory: 3277Mi}}
---
name: a lower max holds at once and for good
workload:
  containers: [{name: app, resources: {requests: {cpu: 10, memory: 240Mi}}}]
resize: {strategy: Rollout, resources: {cpu: {max: 2}}}
steps:
  - {for: 30m, usage: {app: {cpu: 800m, memory: 200Mi}}, expect: {app.cpu: 2, rollouts: 1}}
  - {for: 2d, expect: {app.cpu: 960m..1060m}}
