#version 450
// Whoever comes first at an atomic writes what the first invocation reads.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float dst[]; };
layout(binding = 1) readonly buffer In { float src[]; };
shared uint tickets;
shared float prize;

void main() {
  uint me = gl_LocalInvocationID.x;
  if (me == 0) { tickets = 0; prize = 0.0; }
  barrier();
  if (atomicAdd(tickets, 1) == 0) prize = src[me];
  ${"barrier();" if MENDED else ""}
  if (me == 0) dst[gl_WorkGroupID.x] = prize; // finds error race
}
