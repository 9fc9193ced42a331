#version 450
// There are more vertices than corners.
const vec2 CORNERS[3] = vec2[](vec2(-1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0));

void main() {
  gl_Position = vec4(CORNERS[gl_VertexIndex % ${3 if MENDED else 4}], 0.0, 1.0); // finds warning out-of-range
}
