#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

cases_pass --target-env vulkan1.1
count 0 bytes 'OpCapability Int8'
count 0 shorts 'OpCapability Int16'
