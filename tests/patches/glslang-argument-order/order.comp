#version 450
layout(binding = 0) buffer Out { int dst[]; };
int total;
int digits(int tens, int ones) { return tens * 10 + ones; }
int bump() { return ++total; }
int take(inout int from) { return from--; }
void add(inout int sum, int more) { sum += more; }
void main() {
  int n = dst[0];
  dst[0] = digits(n, n++);
  dst[1] = digits(n, n = 7);
  dst[2] = digits(n, take(n));
  total = 2;
  dst[3] = digits(total, bump());
  dst[4] = digits(dst[4], atomicAdd(dst[4], 1));
  ivec2 v = ivec2(4, 5);
  dst[5] = digits(v.y, (v *= 2).x);
  add(total, bump());
  dst[6] = total;
}
