apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: neuralautoscalers.autoscaling.plural.sh}
spec:
  group: autoscaling.plural.sh
  scope: Namespaced
  names: {kind: NeuralAutoscaler, plural: neuralautoscalers}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, properties: {lastMetricsCount: {type: integer}}}
