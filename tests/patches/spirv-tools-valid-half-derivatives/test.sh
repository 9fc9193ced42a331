#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in "${LEVELS[@]}"; do
  build "$level"
done
listing slope_frag | grep -v OpExtension >undeclared.spvasm
refused undeclared.spvasm 'component width must be 32 bits'
