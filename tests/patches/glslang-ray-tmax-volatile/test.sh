#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in "${LEVELS[@]}"; do
  build "$level" --target-env vulkan1.2
  tmax=$(listing shrink_rint | awk '/BuiltIn RayTmax/ { print $2 }')
  count 1 shrink_rint "OpDecorate $tmax Volatile"
  count 2 shrink_rint "OpLoad %float $tmax$"
done
