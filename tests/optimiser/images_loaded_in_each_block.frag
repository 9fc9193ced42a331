// An image is loaded again in each block that uses it, and a derivative stays in its branch.
#version 450
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
  colour = texture(picture, uv) + texture(picture, uv * 2.0);
  if (uv.x > 0.5) colour = texture(picture, dFdx(uv));
}
// ---- optimised
// function main()
//   v1 = Load picture
//   v2 = Load uv
//   v3 = ImageSampleImplicitLod v1, v2
//   v4 = VectorTimesScalar v2, 2.0
//   v5 = ImageSampleImplicitLod v1, v4
//   v6 = FAdd v3, v5
//   Store colour, v6
//   v7 = AccessChain uv, 0u
//   v8 = Load v7
//   v9 = FOrdGreaterThan v8, 0.5
//   if v9
//     v10 = Load picture
//     v11 = DPdx v2
//     v12 = ImageSampleImplicitLod v10, v11
//     Store colour, v12
//   Return
