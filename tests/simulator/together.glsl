#version 450
$for part in ["arithmetic", "ballot", "clustered", "quad", "shuffle", "shuffle_relative", "vote"]:
  #extension GL_KHR_shader_subgroup_${part} : require
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Out { uint dst[]; };
layout(binding = 1) readonly buffer In { uint src[]; };
shared uint totals[5];

void main() {
  uint i = gl_GlobalInvocationID.x, n = 32 * i, x = src[i], lane = gl_SubgroupInvocationID;
  if (gl_LocalInvocationIndex < 5) totals[gl_LocalInvocationIndex] = 2;
  barrier();
  $for slot, operation in enumerate(["Add", "Min", "Max", "Xor", "Or"]):
    atomic${operation}(totals[${slot}], x);
  barrier();
  dst[n++] = totals[i % 5];
  $for operation in ["Add", "InclusiveMul", "ExclusiveAdd", "ExclusiveMin", "Xor", "QuadSwapDiagonal"]:
    dst[n++] = subgroup${operation}(x);
  dst[n++] = subgroupClusteredMax(x, 4) + subgroupShuffleXor(x, 3) + subgroupBroadcast(x, 2);
  uint above = subgroupShuffleDown(x, 1);
  dst[n++] = lane + 1 < gl_SubgroupSize ? above : gl_SubgroupID;
  if (x % 2 == 1) {
    uvec4 odd = subgroupBallot(true);
    dst[n++] = odd.x + subgroupBallotExclusiveBitCount(odd) + subgroupBallotFindMSB(odd);
    dst[n++] = subgroupAdd(x) + subgroupBroadcastFirst(lane) + uint(subgroupElect()) + 2 * uint(subgroupAllEqual(x));
  }
}
