#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  vec2 slopes = vec2(dFdxFine(uv.x * uv.x), dFdyFine(uv.x * uv.y));
  if (int(gl_FragCoord.x) == 3) discard;
  colour = vec4(slopes, uv.x, gl_FragCoord.y);
}
