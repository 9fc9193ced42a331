#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Frame { layout(row_major) mat2x3 axes; };
layout(push_constant) uniform Push { Frame frames; };
void main() { dst[0] = int(uint64_t(frames + 1) - uint64_t(frames)); }
