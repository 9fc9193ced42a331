#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 4) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Row { float values[]; };
layout(buffer_reference) buffer Table { Row rows[2]; };
layout(push_constant) uniform Arguments { Table table; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  table.rows[1].values[i] = table.rows[0].values[i] + 0.5;
}
