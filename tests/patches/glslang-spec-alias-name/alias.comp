#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int WIDTH = 1;
const int COLUMNS = WIDTH;
void main() { dst[0] = COLUMNS; }
