// Of a structure in a uniform buffer, only the members that are used are loaded.
#version 450
layout(binding = 0) buffer Data { float data[]; };
struct Light { mat4 view; vec4 colour; float range; };
layout(binding = 1) uniform Lights { Light lights[4]; };
void main() {
  Light light = lights[gl_LocalInvocationIndex];
  data[0] = light.colour.x + light.colour.y * light.range;
}
// ---- optimised
// function main()
//   v1 = Load gl_LocalInvocationIndex
//   v2 = AccessChain Lights, 0, v1, 1u
//   v3 = Load v2
//   v4 = AccessChain Lights, 0, v1, 2u
//   v5 = Load v4
//   v6 = CompositeExtract v3, 0
//   v7 = CompositeExtract v3, 1
//   v8 = FMul v7, v5
//   v9 = FAdd v6, v8
//   v10 = AccessChain Data, 0, 0
//   Store v10, v9
//   Return
