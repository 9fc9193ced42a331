// Each read of volatile memory stays, though nothing uses it.
#version 450
layout(binding = 0) volatile buffer Flag { uint flag; };
void main() {
  uint first = flag, second = flag;
}
// ---- optimised
// function main()
//   v1 = AccessChain Flag, 0
//   v2 = Load v1
//   v3 = Load v1
//   Return
