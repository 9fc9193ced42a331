#version 450
// A clamp turns an overflow into a wrong number.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };

void main() {
  ${"float" if MENDED else "float16_t"} sum = 0.0hf;
  for (uint k = 0; k < 1024; k++) sum += float16_t(src[k]); // finds warning non-finite
  dst[gl_GlobalInvocationID.x] = min(sum / 1024.0hf, ${"60000.0" if MENDED else "60000.0hf"});
}
