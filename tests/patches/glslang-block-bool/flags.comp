#version 450
layout(binding = 0) buffer Out { int dst[]; };
struct Item { bool live; bvec2 sides; int id; };
struct Entry { Item item; int rank; };
layout(binding = 1) buffer In { Item first; Item second; bool marks[2]; };
layout(binding = 2, std140) buffer Copy { Item copied; };
void main() {
  Item local = Item(true, bvec2(false, true), 5);
  dst[0] = int(first == second);
  dst[1] = int(local == first && !(second != local));
  dst[2] = int(Entry(second, 1).item.sides.y);
  Item chosen = dst[0] > 0 ? (copied = second) : local;
  dst[3] = int(copied == chosen && copied.live);
  bool loaded[2] = marks;
  dst[4] = int(loaded[dst[0]] && !loaded[0]);
}
