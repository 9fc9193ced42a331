#version 450
// A slope is taken after some fragments of a quad have gone another way.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  float early = dFdx(uv.y * uv.x);
  colour = vec4(0.0);
  if (uv.x > uv.y) colour.r = ${"early" if MENDED else "dFdx(uv.y * uv.x)"}; // finds warning derivative
}
