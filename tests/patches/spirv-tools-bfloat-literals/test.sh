#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

cases_pass --target-env vulkan1.1
spvkiln inspect out --variant literals --disassemble >shown.txt
grep -qE 'OpConstant %[a-z0-9]+ 5$' shown.txt || fail "the disassembly lacks the literal 5"
