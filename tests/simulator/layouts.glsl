#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 4) in;
struct Item { float weight; vec3 axis; mat2x3 frame; vec2 pairs[3]; int last; };
layout(binding = 0, ${RULES}, ${ORDER}) writeonly buffer Out { Item dst[]; };
layout(binding = 1, ${RULES}, ${ORDER}) readonly buffer In { Item src[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  Item item = src[i];
  item.axis += src[i + 1].frame[i % 2];
  item.frame[1][i % 3] = src[i].pairs[i % 3][i % 2];
  item.last += src.length();
  dst[i] = item;
}
