#version 450
#extension GL_EXT_buffer_reference2 : require
struct Range { int ends[5]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Cell { int exponent; Range range; };
layout(buffer_reference, buffer_reference_align = 4) buffer Counter { int unused[4]; int count; };
layout(push_constant) uniform Push { Cell cell; Counter counter; };
void main() {
  frexp(8.0 * float(counter.count++), cell.exponent);
  cell.range = Range(int[](1, 2, 3, 4, 5));
}
