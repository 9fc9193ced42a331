#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_ARB_sparse_texture2 : require
#pragma use_vulkan_memory_model
layout(binding = 0) coherent buffer Out { vec4 texel; };
layout(binding = 1) uniform sampler2D map;
void main() { sparseTextureLodARB(map, vec2(0.5), 0.0, texel); }
