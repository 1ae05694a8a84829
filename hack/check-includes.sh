#!/usr/bin/env bash
# Fails if a folder of src/ includes one that it does not use, directly or through others, according
# to the layer() calls in src/CMakeLists.txt.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A reachable
# The layer of a path under src/: its subfolder if that is a layer of its own.
layer_of() {
  local top=${1%%/*} rest=${1#*/}
  layer=$top
  if [[ -v reachable[${rest%%/*}] && ${folders[${rest%%/*}]} == "$top/${rest%%/*}" ]]; then
    layer=${rest%%/*}
  fi
}

declare -A folders
while read -r folder uses; do
  name=${folder##*/}
  folders[$name]=$folder
  reachable[$name]=" $name "
  for used in $uses; do reachable[$name]+=${reachable[$used]}; done
done < <(sed -nE '/^layer\(/ { s/^layer\(//; s/( (NEEDS|EXCEPT) .*)?\)$//; s/ USES//; p }' src/CMakeLists.txt)

status=0
while IFS=: read -r file line included; do
  layer_of "${file#src/}"
  own=$layer
  layer_of "${included#*\"}"
  if [[ ${reachable[$own]} != *" $layer "* ]]; then
    echo "$file:$line: $own may not use $layer" >&2
    status=1
  fi
done < <(grep -rn '^#include "' src/*/)

for folder in src/*/; do
  [[ -v reachable[$(basename "$folder")] ]] || { echo "$folder is not a layer" >&2; status=1; }
done
exit $status
