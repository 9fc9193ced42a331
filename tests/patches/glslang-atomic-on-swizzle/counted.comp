#version 450
layout(binding = 0) buffer Out { ivec4 counts; int which; };
void main() { atomicAdd(counts.wx[which], 5); }
