name: an only container is sized through its pod
kubernetes: 36
resize: {nodeRoom: Release}
workload:
  resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 4, memory: 2Gi}}
  containers: [{name: app}]
steps:
  - for: 2h
    usage: {app: {cpu: 500m, memory: 400Mi}}
    expect: {pod.cpu: 500m..620m, pod.cpu.limit: 4, new.pod.cpu: 500m..620m, pod.memory: 1Gi, app.memory.reason: ShortHistory}
  - {for: 2d, expect: {pod.memory: 410Mi..480Mi, pod.memory.limit: 2Gi, new.pod.memory: 410Mi..480Mi}}
  - {for: 5m, usage: {app: {cpu: 500m, memory: 2100Mi}}, expect: {kills: 1, pod.memory.limit: 2458Mi..3Gi}}
---
name: a pod that is Guaranteed at the pod level stays so
kubernetes: 36
resize: {limits: Follow, nodeRoom: Release}
workload:
  resources: {limits: {cpu: 2500m, memory: 1Gi}}
  containers: [{name: app}]
steps:
  - for: 2h
    usage: {app: {cpu: 400m, memory: 1100Mi}}
    expect: {kills: 1, pod.cpu: 500m, pod.cpu.limit: 500m, pod.memory: 1375Mi, pod.memory.limit: 1375Mi}
---
name: what no container asks for stays with the pod
kubernetes: 36
resize: {nodeRoom: Release, headroomPercent: 20}
workload:
  resources: {requests: {cpu: 1500m, memory: 1Gi}, limits: {cpu: 2, memory: 1Gi}}
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 600Mi}}}, {name: log}]
steps:
  - {for: 1h, usage: {app: {cpu: 100m, memory: 500Mi}}, expect: {app.cpu: 120m, pod.cpu: 620m, pod.cpu.limit: 2, log.cpu: 0}}
  - {for: 30m, usage: {app: {cpu: 1500m, memory: 500Mi}}, expect: {app.cpu: 1800m..2, pod.cpu: 2300m..2500m, pod.cpu.limit: 2300m..3}}
  - {for: 3h, usage: {app: {cpu: 100m, memory: 500Mi}}, expect: {app.cpu: 120m..132m, pod.cpu: 620m..632m}}
---
name: a first request comes out of what the pod has spare
kubernetes: 36
resize: {nodeRoom: Release}
workload:
  resources: {requests: {cpu: 2, memory: 1Gi}}
  containers: [{name: app}, {name: log}]
steps:
  - for: 20m
    usage: {app: {cpu: 500m, memory: 200Mi}}
    expect: {app.cpu: 600m, app.memory: 240Mi, pod.cpu: 2, pod.memory: 1Gi, new.app.cpu: 600m, new.pod.cpu: 2}
  - {for: 3h, usage: {app: {cpu: 100m, memory: 200Mi}}, expect: {app.cpu: 100m..150m, pod.cpu: 2}}
---
name: a shared limit does not creep up with the days
kubernetes: 36
resize: {limits: Follow, nodeRoom: Release, headroomPercent: 20, resources: {cpu: {}}}
workload:
  resources: {requests: {cpu: 1}, limits: {cpu: 2}}
  containers:
    - {name: app, resources: {requests: {cpu: 500m}, limits: {cpu: 1}}}
    - {name: log, resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}}
steps:
  - {for: 5d, usage: {app: {cpu: {days: 1, otherwise: 100m}, memory: 100Mi}}, expect: {pod.cpu.limit: 2400m..3500m}}
---
name: on an older node containers stay within the pod
kubernetes: 36
kubelets: 35
workload:
  resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 1Gi}}
  containers:
    - {name: app, resources: {requests: {cpu: 100m, memory: 200Mi}, limits: {memory: 300Mi}}}
    - {name: log, resources: {requests: {cpu: 100m, memory: 100Mi}}}
steps:
  - for: 20m
    usage: {app: {cpu: 1, memory: 350Mi}}
    expect: {app.cpu: 400m, app.cpu.reason: PodLevelResources, pod.cpu: 500m, app.memory.limit: 400Mi..600Mi, pod.memory: 1Gi, kills: 1}
  - {for: 20m, usage: {app: {cpu: 1, memory: 2Gi}}, expect: {app.memory: 924Mi, app.memory.limit: 1Gi, pod.memory.limit: 1Gi}}
---
name: before 1.36 only new pods get other sizes
workload:
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
  containers: [{name: app}]
steps:
  - for: 30m
    usage: {app: {cpu: 500m, memory: 200Mi}}
    expect: {resizes: 0, app.cpu.reason: PodLevelResources, pod.cpu: 100m, new.pod.cpu: 600m}
  - {for: 10m, resize: {strategy: InPlaceOrRollout}, expect: {resizes: 0, rollouts: 1, pod.cpu: 600m}}
  - {for: 10m, usage: {app: {cpu: 500m, memory: 550Mi}}, expect: {resizes: 0, pod.memory.limit: 615Mi..1Gi}}
---
name: a pod-level request grows only into the room on its node
kubernetes: 36
node: {cpu: 1, memory: 8Gi}
workload:
  resources: {requests: {cpu: 400m}}
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 2, memory: 200Mi}}, expect: {pod.cpu: 1, app.cpu: 700m}}
---
name: an Infeasible pod-level resize is withdrawn
kubernetes: 36
resize: {nodeRoom: Release, resources: {cpu: {}}}
workload:
  resources: {requests: {cpu: 100m}}
  containers: [{name: app}]
steps:
  - {for: 20m, kubelet: refuses, usage: {app: {cpu: 500m, memory: 100Mi}}, expect: {pod.cpu: 100m, app.cpu.reason: Infeasible, resizes: 2}}
---
name: a pod-level request that an HPA scales on stays
kubernetes: 36
resize: {withHPA: Coexist}
objects: [{kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, metrics: [{resource: {name: cpu, target: {averageUtilization: 60}}}]}}]
workload:
  replicas: 2
  resources: {requests: {cpu: 2}}
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 100Mi}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 100m, memory: 200Mi}}, expect: {pod.cpu: 2, app.cpu.reason: HorizontalAutoscaler, app.memory: 240Mi}}
