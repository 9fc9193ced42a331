// Stands in for shaderc's compiler.cc, which has no option for glslang's NonSemantic.Shader.DebugInfo.

#include "SPIRV/GlslangToSpv.h"
#include "glslang/Public/ShaderLang.h"
#include "libshaderc_util/compiler.h"

static thread_local bool wants_full_debug_info = false;

// Holds for each later compilation on this thread.
extern "C" void spvkiln_want_full_debug_info(bool wanted) { wants_full_debug_info = wanted; }

namespace glslang {

static void GlslangToSpvAtLevel(const TIntermediate& tree, std::vector<unsigned int>& words, SpvOptions* options) {
  options->emitNonSemanticShaderDebugInfo = wants_full_debug_info;
  options->emitNonSemanticShaderDebugSource = wants_full_debug_info;
  GlslangToSpv(tree, words, options);
}

}  // namespace glslang

// The parser keeps scopes and declarations only if it is told beforehand.
#define setEntryPoint(name) setEntryPoint(name), shader.setDebugInfo(wants_full_debug_info)
#define GlslangToSpv GlslangToSpvAtLevel
// From the include folder of libshaderc_util.
#include "../src/compiler.cc"
#undef GlslangToSpv
#undef setEntryPoint
