// Asks the glslang that the linker really took for its version. Two copies of glslang can be at hand, and
// their modules do not say which one made them.

#include <glslang/Public/ShaderLang.h>

extern "C" void spvkiln_glslang_version(int parts[3]) {
  const glslang::Version version = glslang::GetVersion();
  parts[0] = version.major;
  parts[1] = version.minor;
  parts[2] = version.patch;
}
