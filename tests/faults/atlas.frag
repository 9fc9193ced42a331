#version 450
// Neighbours sample different images.
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D pages[2];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
  int page = int(uv.x > 0.3);
  colour = textureLod(pages[${"nonuniformEXT" if MENDED else ""}(page)], uv, 0.0); // finds warning non-uniform-index
}
