#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Out { int dst[]; };
layout(binding = 1) uniform texture2D maps[4];
layout(binding = 2) uniform sampler nearest;
void main() {
  int i = int(gl_GlobalInvocationID.x);
  dst[i] = int(texture(sampler2D(maps[nonuniformEXT(i)], nearest), vec2(0.5)).x);
}
