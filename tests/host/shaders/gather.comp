#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Part { float values[]; } parts[];
layout(binding = 1) writeonly buffer Out { float dst[]; };
layout(push_constant) uniform Arguments { uint count; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  dst[i] = parts[1].values[i] - 2.0 * parts[count].values[i];
}
