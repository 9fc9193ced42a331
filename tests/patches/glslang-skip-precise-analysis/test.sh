#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none
count 2 variable NoContraction
count 1 result NoContraction
