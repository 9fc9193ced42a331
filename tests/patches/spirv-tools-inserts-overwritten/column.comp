#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };

void main() {
  mat2 m = mat2(v[0]);
  m[1].y = v[1];
  m[1] = vec2(v[2], v[3]);
  m[1].x = v[4];
  v[0] = determinant(m);
}
