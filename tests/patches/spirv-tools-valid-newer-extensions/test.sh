#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

for level in none fast; do
  build "$level" --target-env vulkan1.3
  if grep -q '"validated"' out/manifest.json; then fail "a module is not validated at -O $level"; fi
done

# The general rules hold in such a module.
listing vectors | sed 's/OpFMul/OpIMul/' | spirv-as --target-env vulkan1.3 - -o wrong.spv
if spvkiln build wrong.spv -o out --target-env vulkan1.3 2>said.txt; then fail "a wrong module builds"; fi
grep -q 'Expected int scalar or vector type' said.txt || fail "$(cat said.txt)"
