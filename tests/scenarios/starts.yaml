name: a new pod has the CPU limit of its template
resize: {limits: Follow, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
steps:
  - {for: 3h, usage: {app: {cpu: 180m, memory: 200Mi}}, expect: {app.cpu.limit: 220m..250m, new.app.cpu.limit: 2}}
  - {for: 10m, event: replace, expect: {app.cpu.limit: 2}}
  - {for: 1h, expect: {app.cpu.limit: 220m..250m}}
---
name: so does an idle Burstable one, whose request is still cut
resize: {limits: Follow}
workload:
  containers: [{name: app, resources: {requests: {cpu: 500m}, limits: {cpu: 1}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 20m, memory: 50Mi}}, expect: {new.app.cpu: 24m..50m, new.app.cpu.limit: 1}}
---
name: a container that restarts gets its CPU limit back
resize: {limits: Follow, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 300Mi}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 100m, memory: 200Mi}}, expect: {app.cpu.limit: 240m}}
  - {for: 5m, usage: {app: {cpu: 100m, memory: 400Mi}}, expect: {app.cpu.limit: 2}}
---
name: whole cores stay whole, within max
workload:
  containers: [{name: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 1900m, memory: 200Mi}}, expect: {app.cpu: 2400m, new.app.cpu: 3}}
  - {for: 5m, resize: {resources: {cpu: {max: 2500m}}}, expect: {new.app.cpu: 2}}
---
name: a limit of zero leaves its resource alone
workload:
  containers: [{name: app, resources: {requests: {cpu: 0, memory: 128Mi}, limits: {cpu: 0}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 500m, memory: 300Mi}}
    expect: {app.cpu: 0, app.cpu.reason: ZeroLimit, new.app.cpu: 0, new.app.memory: 360Mi}
---
name: a min that fits no node changes nothing, and a lower one frees what it held
node: {cpu: 8, memory: 16Gi}
resize: {resources: {memory: {min: 128Gi}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 500m, memory: 300Mi}}
    expect: {resizes: 0, app.memory.reason: MinimumTooLarge, new.app.memory: 128Mi}
  - {for: 5m, resize: {resources: {memory: {min: 12Gi}}}, expect: {app.memory: 12Gi}}
  - {for: 20m, event: restart-operator}
  - {for: 2m, resize: {resources: {memory: {min: 128Mi}}}, expect: {app.memory: 360Mi, new.app.memory: 360Mi}}
---
name: a lower min frees a Guaranteed pod too, but not below its template
resize: {resources: {memory: {min: 12Gi}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 500m, memory: 300Mi}}, expect: {app.memory: 12Gi}}
  - {for: 2m, resize: {resources: {memory: {}}}, expect: {app.memory: 1Gi, new.app.memory: 1Gi}}
---
name: a min that only some other node could hold does not fill the pod's own
node: {cpu: 8, memory: 16Gi}
largestNode: {cpu: 96, memory: 256Gi}
resize: {resources: {memory: {min: 32Gi}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}}}]
steps:
  - for: 30m
    usage: {app: {cpu: 500m, memory: 300Mi}}
    expect: {app.memory: 360Mi, app.memory.reason: NodeTooSmall, new.app.memory: 360Mi}
