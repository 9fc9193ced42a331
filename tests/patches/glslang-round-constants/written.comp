#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
void main() {
  dst[0] = int(float16BitsToUint16(0.3hf));
  dst[1] = int(float16BitsToUint16(float16_t(-4e-8)));
}
