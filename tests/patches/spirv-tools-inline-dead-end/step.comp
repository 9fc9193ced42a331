#version 450
layout(binding = 0) buffer Data { uint v[]; };
uint stride(uint at) {
  if (at > 1) return 3;
  else return 2;
}
void main() {
  for (uint at = 0; at < v[0]; at += stride(at)) v[1] += at;
}
