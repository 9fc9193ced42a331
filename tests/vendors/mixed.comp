#version 450
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { float dst[]; };

spirv_instruction(extensions = ["SPV_VALVE_mixed_float_dot_product"], capabilities = [6912], id = 6916)
float mixedDot(f16vec2 a, f16vec2 b, float sum);

void main() {
  uint i = gl_GlobalInvocationID.x;
  dst[i] = mixedDot(f16vec2(300, i), f16vec2(400, 3), 0.25);
}
