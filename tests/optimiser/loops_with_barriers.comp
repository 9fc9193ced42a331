// Of two loops with a barrier, only the one that indexes a local is unrolled.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float data[]; };
void main() {
  [[unroll]] for (uint step = 2; step > 0; step /= 2) {
    data[step] = 1.0;
    barrier();
  }
  float kept[2];
  [[unroll]] for (uint i = 0; i < 2; i++) {
    kept[i] = data[i];
    barrier();
  }
  data[0] = kept[0] + kept[1];
}
// ---- optimised
// function main()
//   loop L1(2u) [unroll]
//     L1(v1: u32):
//     v2 = UGreaterThan v1, 0u
//     unless v2
//       jump L2
//     v3 = AccessChain Data, 0, v1
//     Store v3, 1.0
//     ControlBarrier 2u, 2u, 264u
//     v4 = UDiv v1, 2u
//     jump L1(v4)
//   L2:
//   v5 = AccessChain Data, 0, 0u
//   v6 = Load v5
//   ControlBarrier 2u, 2u, 264u
//   v7 = AccessChain Data, 0, 1u
//   v8 = Load v7
//   ControlBarrier 2u, 2u, 264u
//   v9 = FAdd v6, v8
//   v10 = AccessChain Data, 0, 0
//   Store v10, v9
//   Return
