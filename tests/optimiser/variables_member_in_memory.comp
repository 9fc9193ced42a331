// Only the member that is indexed at will is in memory, and the one that nothing reads is gone.
#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Given { uint n; float x; };
struct Tile { float scale; float unused; float row[4]; };
void main() {
  Tile tile;
  tile.scale = x;
  tile.unused = data[3];
  tile.row[0] = 1.0;
  tile.row[n] = 2.0;
  data[0] = tile.scale * tile.row[n] * tile.row[0];
}
// ---- optimised
// function main()
//   variable tile: [f32; 4u]
//   v1 = AccessChain Given, 1
//   v2 = Load v1
//   v3 = AccessChain tile, 0
//   Store v3, 1.0
//   v4 = AccessChain Given, 0
//   v5 = Load v4
//   v6 = AccessChain tile, v5
//   Store v6, 2.0
//   v7 = FMul v2, 2.0
//   v8 = Load v3
//   v9 = FMul v7, v8
//   v10 = AccessChain Data, 0, 0
//   Store v10, v9
//   Return
