# All that `scan` needs: it can write nothing. With --prometheus-url, leave out the last three rules.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: neural-autoscaler-scan
rules:
  - apiGroups: ["", apps]
    resources: [pods, nodes, namespaces, limitranges, resourcequotas, deployments, statefulsets, daemonsets, replicasets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
  - apiGroups: [autoscaling, autoscaling.k8s.io, autoscaling.plural.sh]
    resources: [horizontalpodautoscalers, verticalpodautoscalers, neuralautoscalers]
    verbs: [list]
  # To find the trigger that an AverageValue patch must change.
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get]
  - apiGroups: [""]
    resources: [services]
    verbs: [list]
  # On OpenShift, beside the role cluster-monitoring-view.
  - apiGroups: [route.openshift.io]
    resources: [routes]
    resourceNames: [thanos-querier]
    verbs: [get]
  # This reaches every Service. Add resourceNames, such as "prometheus:9090", to narrow it.
  - apiGroups: [""]
    resources: [services/proxy]
    verbs: [get]
