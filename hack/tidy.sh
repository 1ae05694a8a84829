#!/usr/bin/env bash
# Runs clang-tidy on each unit that the build compiles, a file or a group of them, skipping those that
# passed before with the same object code, sources and configuration. Call it through `make lint`,
# which builds first.
# Usage: tidy.sh JOBS
set -euo pipefail

tidy() {
  local output
  output=$(clang-tidy --quiet --extra-arg={-Wno-c2y-extensions,-O0,-Xclang,-analyzer-config,-Xclang,mode=shallow,-include-pch,"$PWD/build/tidy/common.pch"} "$@" 2>&1) && return
  echo "$output" >&2
  return 1
}

check() {
  local unit=$1 object=${2#"$PWD/build/"} config=.clang-tidy stamp source
  # A group's file is under build/, where clang-tidy would not find the tests' configuration.
  [[ $object == tests/* ]] && config=tests/.clang-tidy
  stamp=build/tidy/$(
    {
      cat hack/tidy.sh .clang-tidy "$config"
      ninja -C build -t deps "$object" | awk '/^    / && !/\/(include|sysroot)\/|cmake_pch/ { print $1 }' |
        (cd build && xargs cat)
      cat "build/$object"
    } | sha256sum | cut -c1-32
  )
  [ -e "$stamp" ] && return
  tidy -p build/tidy --config-file="$config" "$unit"
  # These two checks see only the main file, so a group's files that need them are checked alone.
  [[ $unit != *UnifiedSource* ]] || while read -r source; do
    grep -qE '^\s*(using [^ =]+;|namespace \w+ =)' "$source" || continue
    mkdir -p "$stamp.alone"
    sed "s|$unit|$source|" build/tidy/compile_commands.json >"$stamp.alone/compile_commands.json"
    tidy -p "$stamp.alone" --config-file="$config" --checks='-*,misc-unused-*-decls' "$source"
  done < <(grep -oP '^#include "\K[^"]+' "$unit")
  rm -rf "$stamp.alone"
  touch "$stamp"
}
export -f tidy check

jobs=$1
mkdir -p build/tidy
# Clang cannot read GCC's precompiled headers, so it gets its own.
sed -E 's/ -include [^ ]*cmake_pch.hxx| -fPIC| -Wno-subobject-linkage//g' build/compile_commands.json >build/tidy/compile_commands.json
# Parsing the same library headers for each file is a quarter of the time.
printf '#include <%s>\n' algorithm chrono expected filesystem functional map memory mutex optional \
  ranges set stop_token thread fmt/format.h fmt/ranges.h gmock/gmock.h nlohmann/json.hpp >build/tidy/common.h
clang++-22 --target=x86_64-conda-linux-gnu --sysroot="$NA_ENV/x86_64-conda-linux-gnu/sysroot" \
  -std=c++23 -D_GLIBCXX_ASSERTIONS -DFMT_SHARED -DGTEST_LINKED_AS_SHARED_LIBRARY=1 \
  -isystem "$NA_ENV/include" -fpch-instantiate-templates -x c++-header build/tidy/common.h \
  -o build/tidy/common.pch
# shellcheck disable=SC2016 # The inner shell expands it.
sed -nE '/cmake_pch/d; s/^ *"(file|output)": "(.*)",?$/\2/p' build/tidy/compile_commands.json |
  xargs -d '\n' -P "$jobs" -n 2 bash -euo pipefail -c 'check "$0" "$1"'
echo "clang-tidy: clean"
