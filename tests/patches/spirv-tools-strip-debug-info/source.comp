#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { int v[]; };
int twice(int x) {
  if (x < 0) return 0;
  return x + x;
}

void main() {
  [[unroll]] for (int k = 0; k < 2; k++) v[k] = twice(v[k]);
  debugPrintfEXT("kept %d", v[0]);
}
