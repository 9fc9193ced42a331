#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

# Each load from a shelf is whole, and goes through the pointer that the source decorated.
for level in performance size; do
  build "$level" --target-env vulkan1.2
  count 1 copied 'OpLoad %_arr'
  count 1 narrowed 'OpLoad %_struct'
done
