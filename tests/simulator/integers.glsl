#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define T ${SIGN}${BITS}_t
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Out { T dst[]; };
layout(binding = 1) readonly buffer In { T src[]; };

void main() {
  uint i = gl_GlobalInvocationID.x, n = 32 * i;
  T a = src[2 * i], b = src[2 * i + 1], small = (b & T(6)) + T(1);
  dst[n++] = a + b;
  dst[n++] = a - b;
  dst[n++] = a * b;
  dst[n++] = a / small;
  dst[n++] = (a & T(127)) % small;
  dst[n++] = a << small;
  dst[n++] = a >> small;
  dst[n++] = (a & b) ^ (~a | small);
  dst[n++] = -a;
  dst[n++] = min(a, b);
  dst[n++] = max(a, b);
  dst[n++] = clamp(a, T(2), T(100));
  dst[n++] = T(uint(a < b) + 2 * uint(a >= small) + 4 * uint(a == b));
  dst[n++] = T(int8_t(a)) + T(uint16_t(b)) + T(int64_t(a) >> 3);
  $if SIGN == "int":
    dst[n++] = abs(a) * sign(b);
  $if BITS == 32:
    T high, low;
    ${"i" if SIGN == "int" else "u"}mulExtended(a, b, high, low);
    uint carry, borrow;
    dst[n++] = high ^ low;
    dst[n++] = T(uaddCarry(a, b, carry) + usubBorrow(a, b, borrow) + 2 * carry + 4 * borrow);
    dst[n++] = T(findMSB(a) + 64 * findLSB(b) + 4096 * bitCount(a));
    dst[n++] = bitfieldReverse(a);
    dst[n++] = bitfieldExtract(a, int(small), 9);
    dst[n++] = bitfieldInsert(a, b, 5, int(small));
    dst[n++] = T(pack32(unpack8(a).wzyx));
}
