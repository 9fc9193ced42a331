#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
struct Range { int ends[2]; };
layout(binding = 0) coherent buffer Out { int count; uint carry; uvec2 wide; float whole; Range range; };
void main() {
  count++;
  uaddCarry(0xffffffffu, uint(count), carry);
  umulExtended(0x80000001u, 4u, wide.y, wide.x);
  modf(2.5 * float(count), whole);
  range = Range(int[](7, 8));
}
