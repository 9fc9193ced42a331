#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

cases_pass --target-env vulkan1.1
count 1 sizes 'OpMemberDecorate %[A-Za-z0-9_]+ 4 Offset 36$'

cat >listed.comp <<'GLSL'
#version 450
layout(constant_id = 0) const int N = 1;
const int TWICE = N * 2;
const int LISTED[TWICE] = {1, 2};
void main() {}
GLSL
refused listed.comp listed.comp:4 'sized with a specialization constant'
