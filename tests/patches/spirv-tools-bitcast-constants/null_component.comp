#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  int one = 1;
  v[0] = int(pack64(ivec2(v[0] % one, 7)) >> v[1]);
}
