name: one replica's weekly peak is not forgotten, even when it is replaced
resize: {limits: Follow, resources: {memory: {}}}
workload:
  replicas: 3
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 3Gi}}}]
steps:
  - for: 6d23h
    usage: {app: {cpu: 5m, memory: 1000Mi}, 2.app: {cpu: 5m, memory: {weekly: 2000Mi, otherwise: 1000Mi}}}
    expect: {2.app.memory.limit: 2500Mi..3Gi, 0.app.memory.limit: 1250Mi..1330Mi, new.app.memory.limit: 2500Mi..3Gi}
  - {for: 1d, expect: {kills: 0}}
  - {for: 7d, event: replace, expect: {kills: 0, 2.app.memory.limit: 2500Mi..3Gi}}
---
name: a heap that cannot be read keeps its limit, and Node's is read
resize: {containerName: "*", limits: Follow, resources: {memory: {}}}
workload:
  containers:
    - name: key
      env: [{name: JAVA_OPTS, valueFrom: {configMapKeyRef: {name: jvm, key: options}}}]
      resources: &large {limits: {cpu: 1, memory: 4Gi}}
    - {name: map, envFrom: [{configMapRef: {name: jvm}}], resources: *large}
    - {name: node, args: [node, --max-old-space-size=3072], resources: *large}
steps:
  - for: 3d
    usage: {key: &calm {cpu: 5m, memory: 1Gi}, map: *calm, node: *calm}
    expect:
      key.memory.limit: 4Gi
      key.memory.reason: HeapUnknown
      new.key.memory.limit: 4Gi
      map.memory.limit: 4Gi
      new.map.memory.limit: 4Gi
      node.memory.limit: 3840Mi..4Gi
      new.node.memory.limit: 3840Mi..4Gi
---
name: a new pod keeps the heap that a running one does
resize: {containerName: "*", limits: Follow, resources: {memory: {}}}
workload:
  containers:
    - {name: fixed, args: [java, -Xmx3g], resources: &whole {limits: {cpu: 1, memory: 3Gi}}}
    - {name: share, args: [java, "-XX:MaxRAMPercentage=100"], resources: *whole}
steps:
  - for: 25h
    usage: {fixed: &calm {cpu: 5m, memory: 1Gi}, share: *calm}
    expect: {fixed.memory: 3Gi, new.fixed.memory: 3Gi, share.memory: 3Gi, new.share.memory: 3Gi}
---
name: history that has aged out justifies no cut
resize: {resources: {memory: {}}}
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 2400Mi}}}]
steps:
  - {for: 3d, usage: {app: {cpu: 5m, memory: {days: 2000Mi, otherwise: 400Mi}}}}
  - {for: 15d, source: down}
  - for: 20h
    source: up
    usage: {app: {cpu: 5m, memory: 400Mi}}
    expect: {app.memory: 2160Mi..5Gi, app.memory.reason: ShortHistory, resizes: 0}
  - {for: 9d, source: down}
  - {for: 20h, source: up, expect: {resizes: 0}}
  - {for: 2d, expect: {app.memory: 416Mi..600Mi}}
---
name: a gone pod's peak counts though another's is higher
resize: {limits: Follow, resources: {memory: {}}}
workload:
  replicas: 5
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 3Gi}}}]
steps:
  - for: 2d
    usage:
      app: {cpu: 5m, memory: 1000Mi}
      0.app: {cpu: 5m, memory: {weekly: 1500Mi, otherwise: 1000Mi}}
      4.app: {cpu: 5m, memory: {weekly: 2000Mi, otherwise: 1000Mi}}
  - {for: 6d, event: miss-one, expect: {kills: 0, 0.app.memory.limit: 1875Mi..2Gi}}
---
name: an initial heap does not hide a share of the limit
workload:
  containers:
    - name: app
      args: [java, -Xms512m, "-XX:MaxRAMPercentage=75"]
      resources: {requests: {cpu: 10m}, limits: {memory: 4Gi}}
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 600Mi}}, expect: {app.memory: 3840Mi..4Gi, new.app.memory: 3840Mi..4Gi}}
---
name: a heap that is a share of the limit does not grow with each release
resize: {resources: {memory: {}}}
workload:
  containers: [{name: app, args: [java, "-XX:MaxRAMPercentage=80"], resources: {limits: {cpu: 1, memory: 1600Mi}}}]
steps:
  - {for: 1h, usage: {app: {cpu: 5m, memory: HEAP}}, expect: {app.memory.limit: 1750Mi..1850Mi}}
  - {for: 1h, event: replace}
  - {for: 1h, event: replace, expect: {app.memory.limit: 1750Mi..1850Mi, new.app.memory.limit: 1600Mi}}
  - {for: 1h, usage: {app: {cpu: 5m, memory: 1650Mi}}, expect: {kills: 0, new.app.memory.limit: 2Gi..2500Mi}}
---
name: a cache is kept however its size is passed
resize: {containerName: "*", limits: Follow, resources: {memory: {}}}
workload:
  containers:
    - {name: entrypoint, image: "memcached:1.6", args: [-m, "3072"], resources: &large {limits: {cpu: 1, memory: 4Gi}}}
    - {name: later, args: [memcached, -p, "11211", -m3072], resources: *large}
    - {name: variable, env: [{name: NEO4J_server_memory_heap_max__size, value: 3G}], resources: *large}
    - {name: other, args: [python, -m, server], env: [{name: MEMBER_WAIT, value: 50ms}], resources: *large}
steps:
  - for: 3d
    usage: {entrypoint: &calm {cpu: 5m, memory: 1Gi}, later: *calm, variable: *calm, other: *calm}
    expect:
      entrypoint.memory.limit: 3840Mi..4Gi
      later.memory.limit: 3840Mi..4Gi
      variable.memory.limit: 4Gi
      other.memory.limit: 1280Mi..1400Mi
---
name: a JVM that only its metrics show keeps its limit in new pods too
resize: {limits: Follow}
workload:
  containers: [{name: app, resources: {limits: {cpu: 10m, memory: 2Gi}}}]
steps:
  - for: 30h
    jvmHeap: 512Mi
    usage: {app: {cpu: 5m, memory: 600Mi}}
    expect: {app.memory.limit: 2Gi, new.app.memory.limit: 2Gi}
