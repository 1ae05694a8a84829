name: on a roomy node the first day has a cut within minutes
node: {cpu: 8, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 2, memory: 240Mi}}}]
steps:
  - {for: 20m, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {app.cpu: 600m, new.app.cpu: 600m}}
  - {for: 2m, neighbours: {cpu: 3}, expect: {app.cpu: 1990m..2010m}}
---
name: a well-filled node gives back by steps as it sees a day and a week
node: {cpu: 8, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 4, memory: 240Mi}}}]
steps:
  - for: 23h
    neighbours: {cpu: 3}
    usage: {app: {cpu: {days: 1, otherwise: 100m}, memory: 200Mi}}
    expect: {resizes: 0, app.cpu.reason: RoomKept, new.app.cpu: 4}
  - {for: 1d, expect: {app.cpu: 1200m..1400m}}
  - {for: 7d, expect: {app.cpu: 1..1150m, new.app.cpu: 1..1150m, app.cpu.recommended: 100m..300m}}
  - {for: 1d, expect: {resizes: 0..4}}
---
name: the weekend leaves the room for Monday
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 240Mi}}}]
steps:
  - for: 13d23h
    usage: {app: {cpu: {weekdays: 2, otherwise: 200m}, memory: 200Mi}}
    expect: {app.cpu: 2..2300m, app.cpu.reason: RoomKept}
---
name: a new pod asks for what an empty node could hold
resize: {headroomPercent: 0}
node: {cpu: 8, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 200Mi}}}]
steps:
  - for: 1h
    neighbours: {cpu: 6, memory: 7Gi}
    usage: {app: {cpu: 4, memory: 2Gi}}
    expect:
      {app.cpu: 2, app.cpu.shortfall: 2, app.cpu.reason: NodeFull, app.cpu.by: node node-0, new.app.cpu: 4..4100m,
       app.memory: 1Gi, new.app.memory: 2Gi}
  - {for: 2m, neighbours: {cpu: 0}, expect: {app.cpu: 4..4100m}}
  - for: 5m
    usage: {app: {cpu: 12, memory: 2Gi}}
    expect: {app.cpu: 8, app.cpu.reason: NodeTooSmall, new.app.cpu: 8}
---
name: kept room raises no limit, and obeys scaleDown
resize: {scaleDown: {minHistory: 3d}}
node: {cpu: 4, memory: 8Gi}
workload:
  containers: [{name: app, resources: {requests: {cpu: 3, memory: 240Mi}, limits: {cpu: 3}}}]
steps:
  - {for: 71h, usage: {app: {cpu: 500m, memory: 200Mi}}, expect: {resizes: 0}}
  - {for: 2h, expect: {app.cpu: 900m..950m, app.cpu.limit: 3}}
