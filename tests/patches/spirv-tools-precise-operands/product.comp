#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float v[]; };
layout(binding = 1) buffer Result { float result; };

void main() {
  float by = v[1];
  precise float inner = v[0] * by;
  result = inner / by;
}
