#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) coherent readonly buffer Mail { int posted; };

void main() {
  v[0] = posted;
  memoryBarrierBuffer();
  v[1] = posted;
}
