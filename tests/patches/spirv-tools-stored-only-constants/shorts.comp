#version 460
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int16_t with_sign; uint16_t without; };

void main() {
  int small = -3;
  uint large = 200u;
  with_sign = int16_t(small);
  without = uint16_t(large);
}
