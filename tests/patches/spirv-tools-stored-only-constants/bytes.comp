#version 460
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int8_t with_sign; uint8_t without; };

void main() {
  int small = -3;
  uint large = 200u;
  with_sign = int8_t(small);
  without = uint8_t(large);
}
