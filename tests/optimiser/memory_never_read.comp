// Stores to shared memory that nothing reads go, and so does a store of an undefined value. The barrier stays.
#version 450
layout(binding = 0) buffer Data { float data[]; };
shared float tile[4];
void main() {
  float unset;
  tile[gl_LocalInvocationIndex] += data[0];
  barrier();
  data[1] = unset;
}
// ---- optimised
// function main()
//   ControlBarrier 2u, 2u, 264u
//   Return
