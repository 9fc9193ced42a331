#version 450
layout(local_size_x = 8) in;
layout(constant_id = 0) const int TURNS = 3;
layout(binding = 0) writeonly buffer Out { uint dst[]; };
layout(binding = 1) readonly buffer In { uint src[]; };
const int SLOTS = TURNS + 1;
uint calls = 0;

uint search(uint from, inout uint trail[SLOTS]) {
  calls++;
  for (int turn = 0; turn < TURNS; turn++) {
    if (src[from + turn] % 4 == 1) continue;
    switch (src[from + turn] % 5) {
      case 0: trail[turn] += 3;
      case 2: trail[turn + 1] ^= from; break;
      case 3: return turn;
      default: do { trail[0]++; } while (trail[0] % 3 != 0);
    }
  }
  return 9;
}

void main() {
  uint i = gl_GlobalInvocationID.x, trail[SLOTS];
  for (int turn = 0; turn <= TURNS; turn++) trail[turn] = turn;
  uint total = i % 3 == 0 || search(i, trail) > 1 ? search(2 * i, trail) : 5;
  for (int turn = 0; turn <= TURNS; turn++) total = 31 * total + trail[turn];
  dst[i] = total + calls;
}
