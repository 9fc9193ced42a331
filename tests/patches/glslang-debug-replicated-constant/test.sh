#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none --debug-info full --target-env vulkan1.3
count 1 ones OpConstantCompositeReplicateEXT
name=$(listing ones | awk '/OpString "ONES"/ { print $1 }')
count 1 ones "DebugGlobalVariable $name "
