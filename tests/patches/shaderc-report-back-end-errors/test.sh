#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

if said=$(spvkiln build no_payload.rgen -o out --target-env vulkan1.3 2>&1); then fail "no_payload.rgen builds"; fi
grep -q 'cannot be translated to SPIR-V.*no matching payload' <<<"$said" || fail "the error is another: $said"
