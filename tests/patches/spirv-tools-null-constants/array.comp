#version 460
#extension GL_EXT_null_initializer : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  mediump int tally[4] = {};
  tally[2] = 7;
  v[0] = tally[2];
  v[1] = tally[3];
}
