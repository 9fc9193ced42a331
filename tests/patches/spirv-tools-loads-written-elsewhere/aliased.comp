#version 460
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
shared AsArray { int words[2]; };
shared AsVector { ivec2 pair; };

void main() {
  pair = ivec2(v[0], v[1]);
  barrier();
  int copy[2] = words;
  barrier();
  pair = ivec2(0);
  barrier();
  v[0] = copy[v[2]];
}
