#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

# decorated NUMBER VARIANT OPERATION: so many results of the operation, a regular expression, are NonUniform.
decorated() {
  local found
  found=$(listing "$2" | awk -v op="= $3" '
    $3 == "NonUniform" { has[$2] }
    $1 in has && $0 ~ op { n++ }
    END { print n + 0 }')
  [ "$found" = "$1" ] || fail "$2 has $found of '$3' that are NonUniform, and not $1"
}

for level in "${LEVELS[@]}"; do
  build "$level"
  for variant in atomic measured converted chosen; do
    decorated 1 "$variant" 'OpAccessChain %_ptr_StorageBuffer'
  done
  decorated 1 combined OpSampledImage
done
