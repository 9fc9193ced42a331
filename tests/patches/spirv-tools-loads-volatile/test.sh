#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in performance size; do
  build "$level" --target-env vulkan1.2
  count 1 wait 'OpLoopMerge'
  count 1 wait 'OpLoad'
  count 1 wait_in_model 'OpLoad .*Volatile'
  count 1 wait_for_texel 'OpImageRead'
  count 2 twice 'OpLoad'
  count 3 dead_component 'OpLoad'
  count 1 snapshot 'OpLoad %_arr'
done
# Vulkan 1.0 has buffers in the storage class whose loads are narrowed.
rm wait_in_model.comp
build performance --target-env vulkan1.0
count 1 whole 'OpLoad'
count 1 whole 'OpLoad %_struct'
