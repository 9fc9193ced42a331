#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

refused label.comp label.comp:5 'cannot be a case label'
refused default.comp default.comp:3 'cannot depend on another specialization constant'
refused requalified.comp requalified.comp:4 'cannot depend on another specialization constant'

for file in operands.comp:9 payload.rgen:8; do
  if said=$(spvkiln build "${file%:*}" -o out --target-env vulkan1.3 2>&1); then fail "$file builds"; fi
  grep -qF 'must be compile-time constant' <<<"$said" || fail "the error for $file is another: $said"
  grep -qF "$file" <<<"$said" || fail "the error is not at $file: $said"
done
