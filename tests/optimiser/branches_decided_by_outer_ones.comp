// A condition is known inside its own branch, and after a branch that leaves.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
void main() {
  bool is_large = n > 9;
  if (is_large) {
    if (is_large) data[0] = 1.0;
    else data[0] = 2.0;
    return;
  }
  data[1] = is_large ? 3.0 : 4.0;
}
// ---- optimised
// function main()
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = UGreaterThan v2, 9u
//   if v3
//     v4 = AccessChain Data, 0, 0
//     Store v4, 1.0
//     Return
//   v5 = AccessChain Data, 0, 1
//   Store v5, 4.0
//   Return
