#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in performance size; do
  build "$level"
  count 0 after OpStore
done
