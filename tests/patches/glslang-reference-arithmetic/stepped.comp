#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { int dst[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Cell { int value; };
layout(push_constant) uniform Push { Cell cells; };
struct Cursor { Cell at; };
void main() {
  Cursor cursor = Cursor(cells);
  cursor.at += 3;
  dst[0] = cursor.at.value;

  Cell ends[2] = Cell[](cursor.at, cursor.at);
  int turn = 0;
  dst[1] = (ends[turn++] -= 2u).value;
  dst[2] = ends[0].value + turn;

  int64_t far = turn + 1;
  dst[3] = (cells + far).value + (far + cells).value;
}
