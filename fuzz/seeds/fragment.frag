#version 450
layout(location = 0) in Inputs { vec2 uv; flat int layer; } given;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform texture2DArray image;
layout(binding = 0) uniform sampler filtering;
layout(binding = 1, row_major) uniform U { mat3 turn; float gains[2][3]; };

void main() {
  if (given.layer < 0) discard;
  color = texture(sampler2DArray(image, filtering), turn * vec3(given.uv, given.layer)) * gains[1][int(gl_FragCoord.x)];
}
