#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none
count 1 sized 'OpName .*"last\(struct-Row-i1\[e4\]1;"'
