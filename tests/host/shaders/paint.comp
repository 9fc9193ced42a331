#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) uniform sampler2D pattern;
layout(binding = 1, rgba32f) uniform image2D canvas;
layout(binding = 2) uniform samplerBuffer weights;
layout(binding = 3) uniform texture2D mask;
layout(binding = 4) uniform sampler nearest;
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec2 place = (vec2(at) + 0.5) / 2.0;
  vec4 colour = textureLod(pattern, place, 0) * texelFetch(weights, at.x).x;
  imageStore(canvas, at, imageLoad(canvas, at) + colour + textureLod(sampler2D(mask, nearest), place, 0));
}
