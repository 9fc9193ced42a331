#version 450
#extension GL_EXT_float_e2m1 : require
layout(binding = 0) buffer Data { float value; };
void main() {
  floate2m1_t narrow = floate2m1_t(1.5);
  value += float(narrow);
}
