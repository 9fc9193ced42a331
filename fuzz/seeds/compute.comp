#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_debug_printf : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int n = 2;
struct S { mat2 m[2]; float16_t h; };
layout(binding = 0) buffer B { S s[]; };
layout(binding = 1) uniform sampler2D t[2];
layout(binding = 2, r32f) uniform image2D picture;
layout(push_constant) uniform P { ivec2 at; uint8_t small; };
shared uint w[n * 2 / 1];

float part(int i) { return sqrt(s[i].m[i % n][0].x) / round(float(small)); }

void main() {
  switch (n) { case 1: atomicAdd(w[0], 1u); }
  precise float sum;
  [[unroll]] for (int i = 0; i < 2; ++i) {
    if (at[i] < 0) break;
    sum += clamp(part(i), 0.0, 1.0);
  }
  debugPrintfEXT("%f %v2d", sum, at);
  imageStore(picture, at, vec4(subgroupAdd(sum)));
  s[bitfieldExtract(at.x, 1, 2) << 1].h = -mix(s[0].h, float16_t(texture(t[at.y], vec2(sum)).x), s[1].h);
}
