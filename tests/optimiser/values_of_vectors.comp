// Components that are moved one by one become a shuffle, and a vector that is taken apart is used whole.
#version 450
layout(binding = 0) buffer Vectors { vec3 triple; vec4 vectors[]; };
void main() {
  vec4 a = vectors[0], b = vectors[1];
  a.zw = b.yx;
  vectors[2] = a;
  vectors[3] = vec4(b.x, b.y, b.z, b.w);
  vectors[4] = vec4(triple, 1.0);
}
// ---- optimised
// function main()
//   v1 = AccessChain Vectors, 1, 0
//   v2 = Load v1
//   v3 = AccessChain Vectors, 1, 1
//   v4 = Load v3
//   v5 = VectorShuffle v2, v4, 0, 1, 5, 4
//   v6 = AccessChain Vectors, 1, 2
//   Store v6, v5
//   v7 = AccessChain Vectors, 1, 3
//   Store v7, v4
//   v8 = AccessChain Vectors, 0
//   v9 = Load v8
//   v10 = CompositeConstruct v9, 1.0
//   v11 = AccessChain Vectors, 1, 4
//   Store v11, v10
//   Return
