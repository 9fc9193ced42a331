#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 0;
layout(constant_id = 1) const bool ON = false;
struct Tint { float level; int bits[2]; };
const mat2 TURN = ON ? mat2(0, 1, -1, 0) : mat2(1);
const Tint TINT = ON ? Tint(0.5, int[](1, 2)) : Tint(1.0, int[](1, 3));
float corner() { return TURN[1][0]; }
int bit() { return TINT.bits[1]; }
void main() {
  dst[0] = int(TURN[0][1] == 1.0 && corner() == -1.0);
  dst[1] = int(TINT == Tint(0.5, int[](1, 2)) && bit() == 2);
}
