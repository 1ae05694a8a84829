name: a release that needs far less is followed in two days, and a rollback has its old size at birth
resize: {limits: Follow}
workload: {replicas: 2, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 3000Mi}}, expect: {app.memory: 3120Mi..3200Mi}}
  - {for: 1d, workload: {replicas: 2, containers: [{name: app, image: "api:2", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {app.memory: 3120Mi..3200Mi}}
  - for: 1d
    workload: {replicas: 2, containers: [{name: app, image: "api:3", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
    expect: {app.memory: 520Mi..560Mi, app.memory.rule: NewRelease, new.app.memory: 520Mi..560Mi}
  - {for: 1h, workload: {replicas: 2, containers: [{name: app, image: "api:2", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}, expect: {app.memory: 520Mi..560Mi}}
  - {for: 0s, workload: {replicas: 2, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}, expect: {app.memory: 3120Mi..3700Mi, app.memory.limit: 3750Mi..4Gi}}
  - {for: 30m, usage: {app: {cpu: 5m, memory: 3000Mi}}, expect: {app.memory: 3120Mi..3700Mi, kills: 0}}
---
name: a release does not set aside a weekly peak
workload: {replicas: 2, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - {for: 2d1h, usage: {app: {cpu: 5m, memory: {weekly: 3000Mi, otherwise: 1500Mi}}}}
  - {for: 2d, workload: {replicas: 2, containers: [{name: app, image: "api:2", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {app.memory: 3120Mi..3700Mi}}
---
name: nor the weekly peak of one replica
workload: {kind: StatefulSet, replicas: 3, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - for: 2d1h
    usage: {app: {cpu: 5m, memory: 1500Mi}, 0.app: {cpu: 5m, memory: {weekly: 3000Mi, otherwise: 1500Mi}}}
  - for: 2d
    workload: {kind: StatefulSet, replicas: 3, containers: [{name: app, image: "api:2", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
    usage: {app: {cpu: 5m, memory: 500Mi}, 0.app: {cpu: 5m, memory: 500Mi}}
    expect: {0.app.memory: 3120Mi..3700Mi}
---
name: a first weekend does not pass for a release
workload: {replicas: 1, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - {for: 4d20h, usage: {app: {cpu: 5m, memory: 3000Mi}}}
  - {for: 2d4h, workload: {replicas: 1, containers: [{name: app, image: "api:2", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {app.memory: 3120Mi..3300Mi}}
---
name: every pod of a slow rollback gets a limit that had been raised above the template's
workload: {replicas: 3, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 512Mi}, limits: {memory: 1Gi}}}]}
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 2000Mi}}}
  - {for: 2d, workload: {replicas: 3, containers: [{name: app, image: "api:2", resources: {requests: {cpu: 10m, memory: 512Mi}, limits: {memory: 1Gi}}}]}, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {new.app.memory: 520Mi..560Mi, new.app.memory.limit: 1Gi}}
  - {for: 1m, release: {replicas: 3, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 512Mi}, limits: {memory: 1Gi}}}]}, expect: {new.app.memory: 2080Mi..2600Mi, new.app.memory.limit: 2500Mi..2700Mi}}
---
name: a quiet spell without a release sets nothing aside
workload: {replicas: 2, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 3000Mi}}}
  - {for: 2d, event: replace, usage: {app: {cpu: 5m, memory: 500Mi}}, expect: {app.memory: 3120Mi..3700Mi}}
---
name: a day's steady climb is a leak, with the time until max
resize: {resources: {memory: {max: 2000Mi}}}
workload: {replicas: 2, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - {for: 12h, usage: {app: {cpu: 5m, memory: {otherwise: 500Mi, perHour: 10Mi}}}, expect: {app.memory.leak: 0}}
  - {for: 18h, expect: {app.memory.leak: 230Mi..250Mi, app.memory.hoursToMax: 114..126}}
  - {for: 8h, event: replace, expect: {app.memory.leak: 220Mi..260Mi}}
  - {for: 1d, usage: {app: {cpu: 5m, memory: 580Mi}}, expect: {app.memory.leak: 0}}
---
name: a daily cycle is no leak
workload: {replicas: 2, containers: [{name: app, image: "api:1", resources: {requests: {cpu: 10m, memory: 2Gi}, limits: {memory: 4Gi}}}]}
steps:
  - {for: 36h, usage: {app: {cpu: 5m, memory: {days: 900Mi, otherwise: 500Mi}}}, expect: {app.memory.leak: 0}}
