#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  float16_t minus_one = -1.0hf;
  v[0] = int(pack32(i8vec4(5, 6, 7, 8)));
  v[1] = int(pack32(i8vec4(-2, 0, -1, 1)));
  v[2] = int(pack32(u16vec2(9, 3)));
  v[3] = int(pack16(u8vec2(1, 2)));
  v[4] = int(unpack8(0x0a0b0c0d).y);
  v[5] = int(unpack16(0x00070002).y);
  v[6] = int(pack64(u16vec4(1, 2, 3, 4)) >> 32);
  v[7] = int(unpack32(pack64(ivec2(-1, 5))).y);
  v[8] = int(packFloat2x16(f16vec2(0.5hf, 2.0hf)));
  v[9] = int(unpackFloat2x16(0x45003c00u).y);
  v[10] = int(float16BitsToInt16(minus_one));
}
