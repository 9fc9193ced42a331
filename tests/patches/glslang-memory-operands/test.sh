#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none
count 7 coherent 'OpStore .* MakePointerAvailable'
count 1 sparse 'OpStore .* MakePointerAvailable'
count 2 scoped 'MakePointer(Available|Visible)'
count 7 aligned 'OpStore .* Aligned 4$'

# The simulator has no sparse images.
rm sparse.comp
cases_pass --target-env vulkan1.1
