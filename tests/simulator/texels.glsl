#version 450
$K = "u" if FORMAT.endswith("ui") else "i" if FORMAT.endswith("i") else ""
layout(local_size_x = 2) in;
layout(binding = 0, ${FORMAT}) writeonly uniform ${K}image3D volume;
layout(binding = 1, ${FORMAT}) readonly uniform ${K}image2DArray layers;
layout(binding = 2) uniform ${K}sampler2D picture;
layout(binding = 3) uniform ${K}samplerBuffer row;

void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(at, imageSize(volume)))) return;
  vec2 centre = (vec2(at.yx) + 0.5) / vec2(textureSize(picture, 0));
  ${K}vec4 sampled = textureLodOffset(picture, centre, 0.0, ivec2(1, -1)) - textureGather(picture, centre + 0.03, 1);
  ${K}vec4 fetched = texelFetch(row, at.x) - texelFetch(picture, at.xz, 0);
  imageStore(volume, at, (imageLoad(layers, at.zyx) + abs(ivec4(sampled + fetched)) % 4) / 4);
}
