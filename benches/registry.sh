#!/usr/bin/env bash
# Compile time and linked size of each storage, beside a peer's generated C++.
#
# Usage: benches/registry.sh OUT PEER.cpp [COMPILER FLAGS FOR THE PEER...]
set -euo pipefail
spvkiln=${SPVKILN:-$(dirname "$0")/../target/dist/bin/spvkiln}
built=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure NAME COMPILER ARGUMENT...: compiles and links a stripped shared library.
measure() {
  local name=$1 start=$EPOCHREALTIME
  shift
  "$@" -O2 -fPIC -shared -s -o "$work/library.so"
  echo "$name $start $EPOCHREALTIME $(wc -c <"$work/library.so")"
}

{
  measure peer "${CXX:-c++}" -std=c++17 "$@"
  for storage in array embed compressed; do
    "$spvkiln" registry "$built" -o "$work/$storage" --registry c --storage "$storage"
    measure "$storage" "${CC:-cc}" "$work/$storage"/*.c -lzstd
  done
} | awk '
  NR == 1 { time = $3 - $2; size = $4 }
  { printf "%-10s %6.2f s %9d bytes %6.1f times faster %5.1f times smaller\n", $1, $3 - $2, $4, time / ($3 - $2), size / $4 }'
