name: a pod alone on its node keeps its peak, and its own margin for days after pressure
resize: {resources: {memory: {headroom: Node}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1200Mi}}}]
steps:
  - {for: 12h, usage: {app: {cpu: 5m, memory: {days: 1000Mi, otherwise: 400Mi}}}, expect: {app.memory.ownMargin: ShortHistory}}
  - for: 36h
    expect: {app.memory.ownMargin: None, app.memory.rule: NodeHeadroom, app.memory.recommended: 416Mi..450Mi, app.memory: 1040Mi..1150Mi, app.memory.reason: RoomKept}
  - {for: 1m, event: memory-pressure, expect: {app.memory.ownMargin: NodePressure, app.memory.recommended: 1040Mi..1150Mi}}
  - {for: 71h, expect: {app.memory.ownMargin: NodePressure}}
  - {for: 2h, expect: {app.memory.ownMargin: None}}
  - {for: 2m, aboveRequests: unknown, expect: {app.memory.ownMargin: NeighboursUnknown}}
---
name: a shared margin grows at once, and the limit covers the peak
resize: {resources: {memory: {headroom: Node}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 500Mi}, limits: {memory: 1000Mi}}}]
steps:
  - {for: 26h, usage: {app: {cpu: 5m, memory: 400Mi}}, expect: {app.memory: 416Mi..440Mi}}
  - {for: 1m, usage: {app: {cpu: 5m, memory: 890Mi}}, expect: {app.memory: 925Mi..1150Mi, app.memory.limit: 1100Mi..1350Mi}}
---
name: a Guaranteed pod never shares its margin
resize: {limits: Follow, resources: {memory: {headroom: Node}}}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 1300Mi}}}]
steps:
  - {for: 26h, usage: {app: {cpu: 5m, memory: {days: 1000Mi, otherwise: 400Mi}}}, expect: {app.memory.ownMargin: LimitIsRequest, app.memory: 1250Mi..1300Mi}}
---
name: nor does a promised heap
resize: {resources: {memory: {headroom: Node}}}
workload:
  containers: [{name: app, args: [-Xmx200m], resources: {requests: {cpu: 10m, memory: 1200Mi}}}]
steps:
  - {for: 26h, usage: {app: {cpu: 5m, memory: {days: 1000Mi, otherwise: 400Mi}}}, expect: {app.memory.ownMargin: PromisedHeap, app.memory.recommended: 1040Mi..1200Mi}}
---
name: nor a heap that only metrics show
resize: {resources: {memory: {headroom: Node}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1200Mi}}}]
steps:
  - for: 30h
    jvmHeap: 800Mi
    usage: {app: {cpu: 5m, memory: 400Mi}}
    expect: {app.memory.ownMargin: PromisedHeap, app.memory: 1000Mi, app.memory.reason: RuntimeHeap}
---
name: the peaks of a container that does not share are no part of the node's sum
resize: {containerName: "*", resources: {memory: {headroom: Node}}}
workload:
  containers:
    - {name: app, resources: {requests: {cpu: 10m, memory: 1200Mi}}}
    - {name: jvm, args: [-Xmx8g], resources: {requests: {cpu: 10m, memory: 10Gi}}}
steps:
  - for: 2d
    usage: {app: {cpu: 5m, memory: {days: 1000Mi, otherwise: 400Mi}}, jvm: {cpu: 5m, memory: {days: 1Gi, otherwise: 8Gi}}}
    expect: {app.memory.rule: NodeHeadroom, app.memory: 1040Mi..1150Mi, jvm.memory: 10Gi}
