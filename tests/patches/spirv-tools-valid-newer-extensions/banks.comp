#version 460
#extension GL_NV_push_constant_bank : require
layout(push_constant, bank = 0) uniform First { uint a; } first;
layout(push_constant, bank = 1) uniform Second { uint b; } second;
layout(binding = 0) buffer Out { uint sum; };
void main() { sum = first.a + second.b; }
