// Says what the linker really took. A plain Cargo build has stock copies of these libraries at hand too.

#include <glslang/Public/ShaderLang.h>

extern "C" void spvkiln_glslang_version(int parts[3]) {
  const glslang::Version version = glslang::GetVersion();
  parts[0] = version.major;
  parts[1] = version.minor;
  parts[2] = version.patch;
}

extern "C" const char* spvkiln_patches() {
  return
#include "patches.inc"
      ;
}
