#version 450
layout(constant_id = 0) const int N = 1;
const int M = -N;
layout(constant_id = 1) M;
void main() {}
