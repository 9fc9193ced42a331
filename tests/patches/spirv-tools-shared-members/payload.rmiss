#version 460
#extension GL_EXT_ray_tracing : require
struct Result { int bounces; float light; };
layout(location = 0) rayPayloadInEXT Result result;

void main() { result.light = 1.0; }
