#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 0;
layout(constant_id = 1) const bool ON = false;
const bool ODD = ON && N % 2 + 1 == 2;
const bool EITHER = !ON || N * N - 1 > 0;
const bvec2 FLAGS = bvec2(ON, false);
void main() {
  dst[0] = int(!ODD);
  dst[1] = int(EITHER);
  dst[2] = int((FLAGS.x ? 3 : 4) + 1 == 4);
  dst[3] = int(ivec2(N, 5) == ivec2(2, 5));
  dst[4] = int(FLAGS != bvec2(true));
}
