#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build performance --target-env vulkan1.2
count 1 layers_frag 'OpCapability InputAttachmentArrayDynamicIndexing'
count 0 layers_frag OpExtension
