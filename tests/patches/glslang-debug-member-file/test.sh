#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

spvkiln build lit.comp -o out -O none --debug-info full
spirv-val --target-env vulkan1.1 out/spv/lit.spv
