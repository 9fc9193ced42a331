#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference2 : require
#pragma use_vulkan_memory_model
layout(buffer_reference) workgroupcoherent buffer Flag { int raised; };
layout(push_constant) uniform Push { Flag flag; };
void main() { flag.raised += 1; }
