#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 1;
void main() {
  switch (dst[0]) { case N + 1: dst[0] = 0; }
}
