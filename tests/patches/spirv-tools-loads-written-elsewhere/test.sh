#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in performance size; do
  build "$level" --target-env vulkan1.2
  count 2 helper_frag 'OpLoad %bool'
  count 2 farthest_rint 'OpLoad'
  count 2 lane_rgen 'OpLoad'
  count 2 coherent 'OpLoad'
  count 2 coherent_in_model 'OpLoad'
  spvkiln test out --cases . --filter aliased --device simulator
done
# In other stages the built-in is steady, and its loads are still merged.
count 1 steady_lane 'OpLoad'
