#!/usr/bin/env bash
# shellcheck source=tests/patches/common.sh
. common.sh

# The optimiser knows version 100 of the set, which the built-in glslang writes. A stock glslang writes a later one.
build none --debug-info full
mkdir modules
mv out/spv/source.spv modules/built_in.spv
glslang -V -gVS source.comp -o modules/newer.spv

cases_pass modules/built_in.spv modules/newer.spv
for level in performance size; do
  build "$level" modules/built_in.spv modules/newer.spv
  for variant in built_in newer; do
    count 0 "$variant" 'Shader.DebugInfo'
    count 1 "$variant" 'OpString'
  done
done
