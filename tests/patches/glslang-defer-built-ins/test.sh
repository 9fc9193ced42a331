#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

build none
count 1 overloads_frag 'FMax'
count 1 overloads_frag 'OpDPdx'
count 1 overloads_frag 'OpFunctionCall'

shader() {
  printf '#version %s\n%s\n' "$@" >bad.comp
}
shader 450 'void main() { subgroupElect(); }'
refused bad.comp GL_KHR_shader_subgroup_basic
shader '310 es' 'float sin(int x) { return 0.0; } void main() {}'
refused bad.comp sin
shader 450 'void main() { EmitVertex(); }'
refused bad.comp 'no matching overloaded function'
