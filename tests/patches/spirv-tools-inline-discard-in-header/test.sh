#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in "${LEVELS[@]}"; do
  build "$level"
  count 1 header OpKill
done
