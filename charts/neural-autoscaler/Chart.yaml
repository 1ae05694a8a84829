apiVersion: v2
name: neural-autoscaler
description: Forecasts what each pod is about to need, and resizes it in place.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [autoscaling, in-place resize, right-sizing]
annotations:
  artifacthub.io/license: Apache-2.0
  # The default of image.repository, for an upgrade that reuses another chart's values.
  autoscaling.plural.sh/image: localhost/neural-autoscaler
