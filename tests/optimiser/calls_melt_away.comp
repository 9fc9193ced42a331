// Calls, returns, aggregates and constants leave one store.
#version 450
layout(binding = 0) buffer Data { float data[]; };
struct Pair { int key; float values[2]; };
float find(Pair pair, int key) {
  if (key != pair.key) return -1.0;
  return pair.values[1] * 4.0;
}
void main() {
  Pair pair = Pair(7, float[](data[5], 1.5));
  data[0] = find(pair, 3 + pair.key - 3);
}
// ---- optimised
// function main()
//   v1 = AccessChain Data, 0, 0
//   Store v1, 6.0
//   Return
