name: a kubelet of 1.33 has no memory limit lowered
kubelets: 33
resize: {limits: Follow}
workload:
  containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 2Gi}}}]
steps:
  - {for: 2d, usage: {app: {cpu: 50m, memory: 200Mi}}, expect: {app.memory: 200Mi..260Mi, app.memory.limit: 2Gi}}
---
name: a kubelet of 1.32 has no native sidecar resized
kubelets: 32
resize: {containerName: "*"}
workload:
  containers: [{name: app, resources: &small {requests: {cpu: 100m, memory: 240Mi}}}]
  initContainers: [{name: proxy, restartPolicy: Always, resources: *small}]
steps:
  - for: 20m
    usage: {app: &busy {cpu: 500m, memory: 200Mi}, proxy: *busy}
    expect: {app.cpu: 600m, proxy.cpu: 100m, proxy.cpu.reason: SidecarUnsupported}
---
name: CPU that a VPA boosts is handed back and left alone
resize: {containerName: "*", nodeRoom: Release, headroomPercent: 20}
workload:
  containers:
    - {name: app, resources: &large {requests: {cpu: 2, memory: 100Mi}}}
    - {name: log, resources: *large}
steps:
  - {for: 1h, usage: {app: &quiet {cpu: 500m, memory: 200Mi}, log: *quiet}, expect: {app.cpu: 600m}}
  - for: 1h
    objects:
      - kind: VerticalPodAutoscaler
        spec:
          updatePolicy: {updateMode: "Off"}
          startupBoost: {cpu: {type: Factor, factor: 3}}
          resourcePolicy: {containerPolicies: [{containerName: log, startupBoost: {cpu: {type: Factor, factor: 1}}}]}
    usage: {app: {cpu: 500m, memory: 300Mi}}
    expect: {app.cpu: 2, new.app.cpu: 2, app.cpu.reason: VPAStartupBoost, app.memory: 360Mi..400Mi, log.cpu: 600m}
