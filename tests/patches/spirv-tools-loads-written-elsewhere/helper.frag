#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in float alpha;
layout(location = 0) out vec2 edges;

void main() {
  float before = float(gl_HelperInvocation);
  if (alpha < 0.1) demote;
  edges = fwidth(vec2(before, gl_HelperInvocation));
}
