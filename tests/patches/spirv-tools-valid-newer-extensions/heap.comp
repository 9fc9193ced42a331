#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) buffer Data { uint count; } buffers[];
layout(descriptor_heap, r32ui) uniform uimage2D images[];
void main() { buffers[1].count = imageAtomicAdd(images[2], ivec2(0), 1u); }
