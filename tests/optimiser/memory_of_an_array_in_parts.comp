// The parts are loaded before the store, as the whole was.
#version 450
struct Block { uint scales[4]; };
layout(binding = 0) buffer Data { Block blocks[]; };
layout(push_constant) uniform Given { uint n; };
void main() {
  const uint scales[4] = blocks[n].scales;
  blocks[0].scales[1] = 7;
  if (n > 2) blocks[1].scales[0] = scales[1] + scales[3];
}
// ---- optimised vulkan1.3
// function main()
//   v1 = AccessChain Given, 0
//   v2 = Load v1
//   v3 = AccessChain Data, 0, v2, 0, 1u
//   v4 = Load v3
//   v5 = AccessChain Data, 0, v2, 0, 3u
//   v6 = Load v5
//   v7 = AccessChain Data, 0, 0, 0, 1
//   Store v7, 7u
//   v8 = UGreaterThan v2, 2u
//   if v8
//     v9 = IAdd v4, v6
//     v10 = AccessChain Data, 0, 1, 0, 0
//     Store v10, v9
//   Return
