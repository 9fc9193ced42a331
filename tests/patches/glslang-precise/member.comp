#version 450
layout(binding = 0) buffer Out { float dst; };
layout(binding = 1) buffer In { float v[]; };
struct Point { float loose; precise float exact; };
struct Path { Point points[2]; };
void main() {
  Path path = Path(Point[](Point(v[1] - v[2], v[3] * v[4]), Point(0.0, v[5] * v[6])));
  dst = path.points[int(v[7])].exact + path.points[0].loose;
}
