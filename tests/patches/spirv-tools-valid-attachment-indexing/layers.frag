#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0, input_attachment_index = 0) uniform subpassInput layers[];
layout(push_constant) uniform Choice { int chosen; };
layout(location = 0) out vec4 colour;

void main() { colour = subpassLoad(layers[chosen]); }
