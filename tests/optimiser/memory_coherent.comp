// Each read of coherent memory stays, though nothing uses it.
#version 450
layout(binding = 0) coherent buffer Flag { uint flag; };
void main() {
  uint first = flag, second = flag;
}
// ---- optimised
// function main()
//   v1 = AccessChain Flag, 0
//   v2 = Load v1
//   v3 = Load v1
//   Return
