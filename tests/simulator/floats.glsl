#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define T float${BITS}_t
#define V f${BITS}vec3
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Out { T dst[]; };
layout(binding = 1) readonly buffer In { T src[]; };

void main() {
  uint i = gl_GlobalInvocationID.x, n = 64 * i;
  // Sixteenths from -2 to 2, and from 1 to 3.
  T a = clamp(src[2 * i], T(-2), T(2)), b = clamp(src[2 * i + 1], T(-2), T(2)), p = abs(b) + T(1);
  V u = V(a, b, p), v = V(p, a, T(0.5));
  $for expression in ["a + b", "a - b", "a * b", "a / p", "fma(a, b, p)", "floor(a)", "ceil(a)", "trunc(a)"]:
    dst[n++] = ${expression};
  $for expression in ["fract(a)", "sign(a)", "mod(a, T(0.5))", "mix(a, b, T(0.25))", "step(a, b)", "smoothstep(T(-1), p, a)"]:
    dst[n++] = ${expression};
  $for expression in ["sqrt(p)", "inversesqrt(p)", "T(int(a * T(8)))", "ldexp(a, 2)", "dot(u, v)", "cross(u, v).y", "length(u)"]:
    dst[n++] = ${expression};
  $for expression in ["distance(u, v)", "normalize(u).x", "reflect(u, V(0, 1, 0)).y", "faceforward(u, v, u).z"]:
    dst[n++] = ${expression};
  $if BITS < 64:
    // Lavapipe takes the 64-bit -1.5 to -1.
    dst[n++] = roundEven(a);
    $for function in ["sin", "cos", "atan", "tanh", "sinh", "cosh", "exp", "exp2", "radians"]:
      dst[n++] = ${function}(a);
    $for expression in ["log(p)", "log2(p)", "pow(p, a / T(2))", "atan(a, p)", "tan(a / T(2))"]:
      dst[n++] = ${expression};
  $if BITS == 32:
    int exponent;
    float whole;
    mat3 m = mat3(8.0) + outerProduct(u, v) / 8.0;
    $for expression in ["frexp(p, exponent) + exponent", "modf(a, whole) - whole", "determinant(m)", "inverse(m)[1][2] * 64.0"]:
      dst[n++] = ${expression};
    $for expression in ["(transpose(m) * m * u).y", "(v * m).z", "unpackHalf2x16(packHalf2x16(u.xy / 3.0)).y / 64.0"]:
      dst[n++] = ${expression};
    dst[n++] = unpackSnorm4x8(packSnorm4x8(vec4(a / 3.1))).z + unpackUnorm2x16(packUnorm2x16(vec2(p / 3.1))).x;
}
