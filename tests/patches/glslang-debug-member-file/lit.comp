#version 450
#extension GL_GOOGLE_include_directive : require
#include "light.glsl"
layout(binding = 0) buffer Out { Light light; };
void main() { light.power = 1.0; }
