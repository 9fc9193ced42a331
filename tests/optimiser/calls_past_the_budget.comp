// Past the budget, a large function with several calls stays a function, and so does the variable that it shares. The tiny
// function is inlined all the same.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
float scale;
float twice(float value) { return value + value; }
float blend(uint at) { return scale * data[at] + data[at + 1] * data[at + 2] - data[at + 3]; }
void main() {
  scale = x;
  data[0] = twice(blend(0)) + twice(blend(n));
}
// ---- optimised module=4
// function main()
//   variable param: u32
//   variable param#2: u32
//   v1 = AccessChain Given, 1
//   v2 = Load v1
//   Store scale, v2
//   Store param, 0u
//   v3 = FunctionCall blend, param
//   v4 = FAdd v3, v3
//   v5 = AccessChain Given, 0
//   v6 = Load v5
//   Store param#2, v6
//   v7 = FunctionCall blend, param#2
//   v8 = FAdd v7, v7
//   v9 = FAdd v4, v8
//   v10 = AccessChain Data, 0, 0
//   Store v10, v9
//   Return
// function blend(v11: &u32)
//   v12 = Load scale
//   v13 = Load v11
//   v14 = AccessChain Data, 0, v13
//   v15 = Load v14
//   v16 = FMul v12, v15
//   v17 = IAdd v13, 1u
//   v18 = AccessChain Data, 0, v17
//   v19 = Load v18
//   v20 = IAdd v13, 2u
//   v21 = AccessChain Data, 0, v20
//   v22 = Load v21
//   v23 = FMul v19, v22
//   v24 = FAdd v16, v23
//   v25 = IAdd v13, 3u
//   v26 = AccessChain Data, 0, v25
//   v27 = Load v26
//   v28 = FSub v24, v27
//   ReturnValue v28
