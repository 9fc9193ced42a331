#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

cases_pass --target-env vulkan1.1
cases_pass --target-env vulkan1.3

spvkiln build component.comp -o out -O none --debug-info full
spirv-val --target-env vulkan1.1 out/spv/component.spv
