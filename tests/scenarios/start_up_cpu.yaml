name: a start is no part of the forecast, and has its own limit
resize: {nodeRoom: Release, headroomPercent: 20, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 120m}, limits: {cpu: 1}}}]
steps:
  - {for: 30m, usage: {app: {cpu: {start: 800m, otherwise: 100m}, memory: 100Mi}}, probe: {start: 1m}}
  - {for: 1m, usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}, event: replace}
  - {for: 10m, expect: {app.cpu: 120m, app.cpu.limit: 1, app.startUp: 1500m, new.app.cpu: 120m, new.app.cpu.limit: 1500m}}
---
name: a restarted container is boosted in place, but not past max or four times its limit
resize: {resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 120m}, limits: {cpu: 500m}}}]
steps:
  - {for: 30m, usage: {app: {cpu: 100m, memory: 100Mi}}, probe: {}}
  - {for: 8m, usage: {app: {cpu: 8, memory: 100Mi}}, probe: {start: 8m}, event: crash, expect: {app.cpu: 120m, app.cpu.limit: 2}}
  - {for: 5m, usage: {app: {cpu: 100m, memory: 100Mi}}, expect: {app.cpu.limit: 500m}}
  - {for: 2m, resize: {resources: {cpu: {max: 800m}}}, expect: {new.app.cpu.limit: 800m}}
---
name: a pod that never gets Ready does not keep its boost
resize: {resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 120m}, limits: {cpu: 500m}}}]
steps:
  - {for: 5m, usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}, probe: {fails: {}}, expect: {app.cpu.limit: 750m}}
  - {for: 10m, expect: {app.cpu.limit: 500m}}
---
name: the request is raised only if starts stall
resize: {nodeRoom: Release, headroomPercent: 20, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 120m}}}]
steps:
  - {for: 30m, usage: {app: {cpu: {start: 800m, otherwise: 100m}, memory: 100Mi}}, probe: {start: 1m}, expect: {new.app.cpu: 120m}}
  - {for: 1m, event: replace, pressure: {cpu: 0.5}}
  - {for: 10m, pressure: {}, expect: {app.cpu: 120m, new.app.cpu: 1, new.app.cpu.limit: 0}}
---
name: under an HPA only the limit is boosted
resize: {resources: {cpu: {}}}
objects:
  - kind: HorizontalPodAutoscaler
    spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]}
workload:
  containers: [{name: app, resources: {requests: {cpu: 200m}, limits: {cpu: 1}}}]
steps:
  - {for: 1m, usage: {app: {cpu: {start: 500m, otherwise: 100m}, memory: 100Mi}}, probe: {start: 1m}, pressure: {cpu: 0.5}}
  - {for: 30m, pressure: {}, expect: {new.app.cpu: 200m}}
  - {for: 30m, usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}, event: replace, expect: {app.cpu.limit: 1, new.app.cpu: 200m, new.app.cpu.limit: 1500m}}
---
name: nothing is boosted that could not come down in place
resize: {resources: {cpu: {}}}
workload:
  containers:
    - name: app
      resources: {requests: {cpu: 120m}, limits: {cpu: 500m}}
      resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
steps:
  - for: 30m
    usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}
    probe: {start: 1m}
    expect: {app.startUp: 750m, app.cpu.limit: 500m, new.app.cpu.limit: 500m}
---
name: a boost ends after CPU has been taken out of our hands
resize: {resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 500m, memory: 1Gi}}}]
steps:
  - {for: 2m, usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}, probe: {start: 3m}, expect: {app.cpu: 750m}}
  - {for: 5m, resize: {resources: {memory: {}}}, event: restart-operator, expect: {app.cpu: 500m, new.app.cpu: 500m}}
---
name: growth to the size of a boost that has ended is no boost
resize: {resources: {cpu: {max: 750m}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 500m, memory: 1Gi}}}]
steps:
  - {for: 2m, usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}, probe: {start: 3m}, expect: {app.cpu: 750m}}
  - {for: 30m, expect: {app.cpu: 500m}}
  - {for: 10m, usage: {app: {cpu: 2, memory: 100Mi}}, expect: {app.cpu: 750m}}
  - {for: 30m, expect: {resizes: 0}}
---
name: a boost that its node cuts short does not freeze the container
node: {cpu: 1, memory: 4Gi}
resize: {nodeRoom: Release, limits: Follow, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 900m, memory: 1Gi}}}]
steps:
  - {for: 30m, usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}, probe: {start: 2m}, expect: {app.cpu: 125m}}
  - {for: 2m, neighbours: {cpu: 500m}, event: crash, expect: {app.cpu: 500m}}
  - {for: 2h, expect: {app.cpu: 125m}}
---
name: it can be turned off
resize: {startUpBoost: false, resources: {cpu: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 120m}, limits: {cpu: 500m}}}]
steps:
  - for: 2m
    usage: {app: {cpu: {start: 2, otherwise: 100m}, memory: 100Mi}}
    probe: {start: 3m}
    expect: {app.startUp: 750m, resizes: 0, new.app.cpu.limit: 500m}
