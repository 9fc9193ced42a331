#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
struct Time { int hours, minutes, seconds; };
layout(binding = 1) volatile buffer Clock { Time now; };

void main() {
  Time copy = now;
  v[0] = copy.seconds;
}
