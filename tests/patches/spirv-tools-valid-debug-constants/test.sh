#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none --debug-info full
count 1 constants 'DebugTypeArray .* %LENGTH$'
count 1 constants 'DebugTypeArray .* %DOUBLE$'
for name in LENGTH IS_ON DOUBLE false; do
  count 1 constants "DebugGlobalVariable .* %$name "
done
