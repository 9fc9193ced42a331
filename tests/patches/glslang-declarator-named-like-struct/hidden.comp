#version 450
layout(binding = 0) buffer Out { int dst[]; };
struct Span { int size; };
void main() {
  { int one = 1, Span = 2; dst[0] = one + Span; }
  { int pair[2] = {3, Span(4).size}, Span = 5; dst[1] = pair[1] + Span; }
  { Span first = Span(6), second = Span(max(1, Span(7).size)), Span = second; dst[2] = first.size + Span.size; }
  for (int i = 0, Span = 8; i < 1; i++) dst[3] = Span;
  { int one = 1, cells[Span(2).size]; dst[4] = cells.length(); }
  // After a comma that is an operator, the name is still the type.
  int nine = 9;
  dst[5] = nine, Span(0);
}
