#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in "${LEVELS[@]}"; do
  build "$level" --target-env vulkan1.3
  count 1 queues 'OpLoopMerge .* MultipleWaitQueuesQCOM 2'
done
