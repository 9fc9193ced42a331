#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

# decorated NUMBER VARIANT OPERATION: so many results of the operation, a regular expression, are NoContraction.
decorated() {
  local found
  found=$(listing "$2" | awk -v op="= $3" '
    $3 == "NoContraction" { has[$2] }
    $1 in has && $0 ~ op { n++ }
    END { print n + 0 }')
  [ "$found" = "$1" ] || fail "$2 has $found of '$3' that are NoContraction, and not $1"
}

build none --compile-timeout 10
decorated 2 part 'Op(FMul|VectorTimesScalar)'
decorated 2 member OpFMul
decorated 0 member OpFSub
decorated 2 built_in '.*(Fma|OpOuterProduct)'
decorated 1 condition OpFMul
decorated 0 condition OpFSub
