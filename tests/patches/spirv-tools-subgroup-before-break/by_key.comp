#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  int key = v[gl_LocalInvocationIndex], sum;
  while (true) {
    if (key == subgroupMin(key)) {
      sum = subgroupAdd(key);
      break;
    }
  }
  v[gl_LocalInvocationIndex] = sum;
}
