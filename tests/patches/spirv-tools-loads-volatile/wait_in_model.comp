#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
#pragma use_vulkan_memory_model
layout(binding = 1) volatile buffer Flag { int ready; };

void main() {
  while (ready == 0) {}
  v[0] = 1;
}
