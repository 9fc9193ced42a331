#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none --debug-info full
count 1 twice ' DebugLocalVariable '
count 1 twice ' DebugSource %[0-9]+ %[0-9]+'

build none -g
count 0 twice 'OpExtInstImport "NonSemantic'
