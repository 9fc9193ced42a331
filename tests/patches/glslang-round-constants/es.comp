#version 320 es
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
void main() {
  dst[0] = floatBitsToInt(3.402823466e38);
  dst[1] = floatBitsToInt(4e38);
  dst[2] = int(float(60000.0hf));
}
