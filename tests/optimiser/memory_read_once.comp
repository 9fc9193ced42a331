// A load is repeated only after a store to that kind of memory, a barrier, or the start of a loop.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
layout(binding = 1) buffer Other { float other[]; };
shared float tile[4];
void main() {
  float sum = data[0] + data[0] + tile[n];
  tile[0] = sum;
  sum += data[0] + tile[n];
  barrier();
  sum += data[0];
  while (data[0] < sum) sum *= 0.5;
  other[0] = sum;
  other[1] = data[0];
}
// ---- optimised
// function main()
//   v1 = AccessChain Data, 0, 0
//   v2 = Load v1
//   v3 = FAdd v2, v2
//   v4 = AccessChain Given, 0
//   v5 = Load v4
//   v6 = AccessChain tile, v5
//   v7 = Load v6
//   v8 = FAdd v3, v7
//   v9 = AccessChain tile, 0
//   Store v9, v8
//   v10 = Load v6
//   v11 = FAdd v2, v10
//   v12 = FAdd v8, v11
//   ControlBarrier 2u, 2u, 264u
//   v13 = Load v1
//   v14 = FAdd v12, v13
//   loop L1(v14)
//     L1(v15: f32):
//     v16 = Load v1
//     v17 = FOrdLessThan v16, v15
//     unless v17
//       jump L2
//     v18 = FMul v15, 0.5
//     jump L1(v18)
//   L2:
//   v19 = AccessChain Other, 0, 0
//   Store v19, v15
//   v20 = Load v1
//   v21 = AccessChain Other, 0, 1
//   Store v21, v20
//   Return
