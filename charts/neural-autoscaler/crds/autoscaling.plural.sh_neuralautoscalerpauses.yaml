# Generated from src/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: neuralautoscalerpauses.autoscaling.plural.sh
spec:
  group: autoscaling.plural.sh
  scope: Cluster
  names:
    kind: NeuralAutoscalerPause
    listKind: NeuralAutoscalerPauseList
    plural: neuralautoscalerpauses
    singular: neuralautoscalerpause
    shortNames:
      - napause
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Namespace
          type: string
          jsonPath: .spec.namespace
        - name: Workload
          type: string
          jsonPath: .spec.workload
        - name: Reason
          type: string
          jsonPath: .spec.reason
        - name: Cuts-Only
          type: boolean
          jsonPath: .spec.cutsOnly
        - name: Until
          type: string
          jsonPath: .spec.until
        - name: Expired
          type: boolean
          jsonPath: .status.expired
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            spec:
              description: What is wanted.
              type: object
              properties:
                namespace:
                  description: "Where no pod's size may be changed. Default: the whole cluster."
                  type: string
                workload:
                  description: "One workload there, such as Deployment/api, Rollout.argoproj.io/web or Selector/app=ci. Default: all."
                  type: string
                reason:
                  description: For whoever finds it.
                  type: string
                until:
                  description: "When it expires. Default: never."
                  type: string
                  format: date-time
                cutsOnly:
                  description: Stop only cuts. Growth, rescues and new pods' sizes go on.
                  type: boolean
            status:
              description: What the operator saw and did.
              type: object
              properties:
                observedGeneration:
                  description: The generation that the operator has stopped for.
                  type: integer
                expired:
                  description: Its time is over, so it has no effect.
                  type: boolean
