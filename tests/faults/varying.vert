#version 450
// One output is forgotten, and another is written in part.
layout(location = 0) in vec3 place;
layout(location = 0) out vec2 uv; // finds warning unwritten-output
layout(location = 1) out vec4 shade; // finds warning unwritten-output

void main() {
  gl_Position = vec4(place, 1.0);
  shade.xyz = place;
  ${"uv = place.xy; shade.w = 1.0;" if MENDED else ""}
}
