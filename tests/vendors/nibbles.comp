#version 450
#extension GL_EXT_float_e2m1 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { float dst[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  dst[i] = float(bitcastExtractfe2m1EXT(uint8_t(i * 16 + 5), 4u));
}
