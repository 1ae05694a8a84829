# Time begins on Monday 2026-01-05, at midnight UTC.
name: pods have a window's extra before it opens, and what it used is forgotten afterwards
resize:
  nodeRoom: Release
  windows:
    - {name: sale, timeZone: Europe/Berlin, start: 2026-01-08T11:00, duration: 6h, cpu: {extraPercent: 100}, memory: {min: 1Gi}}
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 600Mi}}}]
steps:
  - {for: 81h25m, usage: {app: {cpu: 500m, memory: 400Mi}}, expect: {app.cpu: 500m..560m, app.memory: 400Mi..450Mi}}
  - {for: 10m, expect: {app.cpu: 1190m..1210m, app.cpu.rule: Window, app.memory: 1Gi, new.app.cpu: 1190m..1210m}}
  - {for: 25m}
  - {for: 2h, usage: {app: {cpu: 2, memory: 1500Mi}}, expect: {app.cpu: 2000m..3500m, app.memory: 1500Mi..2Gi}}
  - {for: 4h10m}
  - {for: 20m, usage: {app: {cpu: 500m, memory: 400Mi}}, expect: {app.cpu: 2000m..3500m, app.cpu.reason: InWindow, resizes: 0}}
  - {for: 20m, expect: {resizes: 0}}
  - {for: 10h, expect: {app.cpu: 500m..560m, app.memory: 400Mi..450Mi}}
---
name: without a window, the same peak holds memory up for days
resize: {nodeRoom: Release}
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 600Mi}}}]
steps:
  - {for: 82h, usage: {app: {cpu: 500m, memory: 400Mi}}}
  - {for: 3h, usage: {app: {cpu: 2, memory: 1500Mi}}}
  - {for: 14h, usage: {app: {cpu: 500m, memory: 400Mi}}, expect: {app.memory: 1500Mi..2Gi}}
---
name: a window's extra is reached while nodes keep room, and stops at max
resize:
  resources: {cpu: {max: 1500m}}
  windows: [{name: sale, start: 2026-01-07T10:00, duration: 2h, lead: 1h, cpu: {extraPercent: 300}}]
workload:
  containers: [{name: app, resources: {requests: {cpu: 1}}}]
steps:
  - {for: 56h55m, usage: {app: {cpu: 500m, memory: 400Mi}}, expect: {app.cpu: 500m..700m}}
  - {for: 15m, expect: {app.cpu: 1500m}}
  - {for: 6h, expect: {app.cpu: 500m..700m}}
---
name: a weekly window only holds cuts back, and its usage is learned
resize:
  nodeRoom: Release
  windows: [{name: office, schedule: 0 0 * * MON, duration: 2h}]
workload:
  containers: [{name: app, resources: {requests: {cpu: 2, memory: 600Mi}}}]
steps:
  - {for: 2h20m, usage: {app: {cpu: 500m, memory: 900Mi}}, expect: {app.cpu: 2, app.cpu.reason: InWindow}}
  - {for: 30h, usage: {app: {cpu: 500m, memory: 400Mi}}, expect: {app.cpu: 500m..600m, app.memory: 900Mi..1200Mi}}
---
name: a rollout brings a window's extra before it opens
resize:
  strategy: Rollout
  resources: {cpu: {}}
  windows: [{name: sale, start: 2026-01-07T10:00, duration: 2h, cpu: {min: 2}}]
workload:
  replicas: 2
  containers: [{name: app, resources: {requests: {cpu: 600m}}}]
steps:
  - {for: 57h25m, usage: {app: {cpu: 500m, memory: 400Mi}}, expect: {app.cpu: 600m}}
  - {for: 30m, expect: {app.cpu: 2, rollouts: 1}}
---
name: a weekly peak that falls in a window is still known a week later
resize:
  nodeRoom: Release
  windows: [{name: sale, start: 2026-01-11, end: 2026-01-13}]
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 2200Mi}}}]
steps:
  - {for: 337h, usage: {app: {cpu: 500m, memory: {weekly: 2000Mi, otherwise: 500Mi}}}, expect: {app.memory: 2000Mi..2600Mi}}
---
name: a window's memory is given to a container that is mostly file cache
resize:
  nodeRoom: Release
  windows: [{name: sale, start: 2026-01-07T10:00, duration: 2h, memory: {min: 2Gi}}]
workload:
  containers: [{name: app, resources: {requests: {cpu: 1, memory: 1100Mi}}}]
steps:
  - {for: 58h, usage: {app: {cpu: 500m, memory: 400Mi, cache: 600Mi}}, expect: {app.memory: 2Gi}}
