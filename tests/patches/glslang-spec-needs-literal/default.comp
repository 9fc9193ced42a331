#version 450
layout(constant_id = 0) const int N = 1;
layout(constant_id = 1) const int M = N;
void main() {}
