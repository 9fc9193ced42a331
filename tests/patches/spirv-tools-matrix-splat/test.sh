#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in performance size; do
  build "$level" --target-env vulkan1.3
  count 1 splat OpCompositeConstruct
done
