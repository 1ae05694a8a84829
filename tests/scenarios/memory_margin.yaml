name: a flat series gives back the first day's margin
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 100Mi}}}]
steps:
  - {for: 23h, usage: {app: {cpu: 5m, memory: 1000Mi}}, expect: {app.memory: 1200Mi}}
  - {for: 3h, expect: {app.memory: 1040Mi..1045Mi, app.memory.daysShort: 0}}
  - {for: 2d, expect: {resizes: 0}}
---
name: a peak that recurs gets little margin, and a day above the request is counted
workload:
  containers: [{name: app, resources: {requests: {cpu: 10m, memory: 1200Mi}}}]
steps:
  - for: 4d
    usage: {app: {cpu: 5m, memory: {days: 1000Mi, otherwise: 400Mi}}}
    expect: {app.memory: 1040Mi..1150Mi, app.memory.daysShort: 0}
  - {for: 3h, usage: {app: {cpu: 5m, memory: 1500Mi}}, expect: {app.memory.daysShort: 25..32}}
---
name: the margin stays wide where the limit is the request
resize: {limits: Follow}
workload:
  containers: [{name: app, resources: {limits: {cpu: 1, memory: 2000Mi}}}]
steps:
  - {for: 2d, usage: {app: {cpu: 5m, memory: 1000Mi}}, expect: {app.memory: 1250Mi..1275Mi}}
