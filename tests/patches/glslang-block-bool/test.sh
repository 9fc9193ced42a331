#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

cases_pass --target-env vulkan1.1
cases_pass --target-env vulkan1.3
