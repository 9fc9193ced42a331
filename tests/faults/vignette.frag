#version 450
// The shader itself makes a base negative, and puts two edges in the wrong order.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  float across = max(pow(${"abs" if MENDED else ""}(uv.x - 0.3), 3.0), 0.0); // finds warning undefined-result
  float down = smoothstep(${"0.1, 0.9" if MENDED else "0.9, 0.1"}, uv.y); // finds warning undefined-result
  colour = vec4(across, down, 0.0, 1.0);
}
