#!/usr/bin/env bash
# What the tests in the folders beside this file share. Each starts with `. common.sh`.
set -euo pipefail

LEVELS=(none fast performance size)

fail() {
  echo "error: $*" >&2
  exit 1
}

# build LEVEL [FLAG]...: builds the folder into `out` with no warning, and has a stock validator read each module.
build() {
  spvkiln build . -o out --deny-warnings -O "$@"
  for module in out/spv/*.spv; do
    spirv-val --target-env vulkan1.4 --scalar-block-layout "$module"
  done
}

# cases_pass [FLAG]...: the folder's cases pass on the simulator at every level, and no variant is skipped.
cases_pass() {
  for level in "${LEVELS[@]}"; do
    build "$level" "$@"
    spvkiln test out --cases . --device simulator --json report.json || fail "a case fails at -O $level"
    grep -q '"skipped": 0' report.json || fail "a variant is skipped at -O $level"
  done
}

# listing VARIANT: the assembly of a module in `out`.
listing() {
  spirv-dis "out/spv/$1.spv"
}

# count NUMBER VARIANT PATTERN: so many lines of the module's assembly match the extended regular expression.
count() {
  local found
  found=$(listing "$2" | grep -cE -- "$3" || true)
  [ "$found" = "$1" ] || fail "$2 has $found lines that match '$3', and not $1"
}

# refused FILE TEXT...: the file does not build, and the error holds each text.
refused() {
  local said text
  if said=$(spvkiln build "$1" -o out 2>&1); then fail "$1 builds"; fi
  for text in "${@:2}"; do
    grep -qF -- "$text" <<<"$said" || fail "the error for $1 lacks '$text': $said"
  done
}
