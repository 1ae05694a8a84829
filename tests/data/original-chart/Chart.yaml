apiVersion: v2
name: neural-autoscaler
description: A stand-in for the chart of pluralsh/neural-autoscaler, with the names, selector and values that an upgrade meets.
version: 0.6.0
appVersion: 0.6.0
