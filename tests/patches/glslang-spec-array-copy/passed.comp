#version 450
layout(binding = 0) buffer Out { int dst[]; };
layout(constant_id = 0) const int N = 2;
layout(binding = 1) buffer Numbers { int numbers[N]; };
layout(binding = 2) buffer Marks { bool marks[N]; };
void reverse(inout int values[N]) {
  for (int i = 0; i < N / 2; i++) {
    int kept = values[i];
    values[i] = values[N - 1 - i];
    values[N - 1 - i] = kept;
  }
}
bool last(bool values[N]) { return values[N - 1]; }
void main() {
  reverse(numbers);
  dst[0] = int(last(marks));
}
