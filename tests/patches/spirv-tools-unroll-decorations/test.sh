#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

# decorated NUMBER VARIANT OPCODE DECORATION: the results of that opcode have the decoration so many times in all.
decorated() {
  local ids
  ids=$(listing "$2" | awk -v opcode="$3" '$3 == opcode { print $1 }' | paste -sd '|' -)
  count "$1" "$2" "OpDecorate ($ids) $4$"
}

check() {
  build "$@"
  decorated 6 exact OpFAdd NoContraction
  decorated 5 relaxed OpFMul RelaxedPrecision
  decorated 0 relaxed OpFSub RelaxedPrecision
  decorated 0 last_value OpFSub RelaxedPrecision
  decorated 3 once OpFMul RelaxedPrecision
  decorated 3 indexed OpAccessChain NonUniform
  spvkiln test out --cases . --filter compensated --filter rounded --device simulator
}

check performance
check performance -g
check size
