#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

cases_pass --target-env vulkan1.1
# The shader must still run on a device that can only store these types.
count 0 stored 'OpCapability (Int8|Int16|Float16)$'
