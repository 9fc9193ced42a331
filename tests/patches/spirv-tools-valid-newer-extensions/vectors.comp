#version 450
#extension GL_EXT_long_vector : require
layout(constant_id = 0) const uint COUNT = 7;
layout(binding = 0) buffer Data { vector<float, 6> six; float sum; };
shared vector<float, COUNT> any_count;
void main() {
  six = sqrt(six * six);
  any_count = mix(any_count, vector<float, COUNT>(sum), lessThan(any_count, vector<float, COUNT>(0.0)));
  sum = dot(any_count, any_count);
}
