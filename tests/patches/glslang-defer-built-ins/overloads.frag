#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
float sin(bool is_up) { return is_up ? 1 : -1; }
void main() { colour = vec4(max(uv.x, 1), dFdx(uv.y), sin(uv.x > 0), sin(uv.x)); }
