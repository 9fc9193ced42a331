#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };
bool never() { bool answer = false; return answer; }

void main() {
  int step = 1, gain = 0, total = 0;
  for (int trip = 0; trip < v[0]; trip++) {
    // The way to `continue` is dead, and leaves a phi of one value behind.
    if (never()) {
      if (never()) continue;
      break;
    }
    total = step;
    for (int k = 0; k < v[1]; k++) gain = 10;
    total += gain;
  }
  v[0] = total;
}
