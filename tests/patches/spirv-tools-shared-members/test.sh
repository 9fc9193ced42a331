#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build size --target-env vulkan1.2
for variant in payload_rmiss attributes_rint data_rcall task_mesh; do
  count 1 "$variant" 'OpTypeStruct %int %float$'
done
