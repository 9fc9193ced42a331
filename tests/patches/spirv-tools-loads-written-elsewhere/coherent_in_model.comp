#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
#pragma use_vulkan_memory_model
layout(binding = 1) coherent readonly buffer Mail { int posted; };

void main() {
  v[0] = posted;
  memoryBarrierBuffer();
  v[1] = posted;
}
