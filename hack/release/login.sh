#!/usr/bin/env bash
# Logs in to a repository's registry if REGISTRY_USER and REGISTRY_TOKEN are set. Without them,
# whatever `docker login` stored is used. crane must be on PATH.
# Usage: login.sh HOST/PATH
set -euo pipefail

[[ -n ${REGISTRY_TOKEN:-} && $1 == */* ]] || exit 0
crane auth login "${1%%/*}" --username "${REGISTRY_USER:?is needed beside REGISTRY_TOKEN}" \
  --password-stdin <<<"$REGISTRY_TOKEN"
