#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in performance size; do
  build "$level"
  count 2 product 'OpFMul|OpFDiv'
  count 2 quotient 'OpFMul|OpFDiv'
done
