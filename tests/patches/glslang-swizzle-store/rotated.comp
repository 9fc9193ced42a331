#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(binding = 0) coherent writeonly buffer Out { ivec3 dst; };
void main() { dst.zxy = ivec3(1, 2, 3); }
