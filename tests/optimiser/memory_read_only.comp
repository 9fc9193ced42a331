// A load of a read-only buffer outlasts a barrier for shared memory, but no store to a buffer and no barrier for those.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) readonly buffer Counts { float counts[]; };
layout(binding = 1) buffer Data { float data[]; };
shared float tile;
void main() {
  tile = counts[0];
  barrier();
  data[0] = tile + counts[0];
  float sum = counts[0];
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  data[1] = sum + counts[0];
}
// ---- optimised
// function main()
//   v1 = AccessChain Counts, 0, 0
//   v2 = Load v1
//   Store tile, v2, MemoryAccess(MAKE_POINTER_AVAILABLE), 2u, MemoryAccess(NON_PRIVATE_POINTER)
//   ControlBarrier 2u, 2u, 264u
//   v3 = Load tile, MemoryAccess(MAKE_POINTER_VISIBLE), 2u, MemoryAccess(NON_PRIVATE_POINTER)
//   v4 = FAdd v3, v2
//   v5 = AccessChain Data, 0, 0
//   Store v5, v4
//   v6 = Load v1
//   ControlBarrier 2u, 2u, 72u
//   v7 = Load v1
//   v8 = FAdd v6, v7
//   v9 = AccessChain Data, 0, 1
//   Store v9, v8
//   Return
