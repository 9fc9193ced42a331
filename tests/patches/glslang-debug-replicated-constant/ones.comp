#version 450
layout(binding = 0) buffer Out { int dst[]; };
#pragma use_replicated_composites
const ivec4 ONES = ivec4(1);
void main() { dst[0] = ONES[dst[0]]; }
