#version 450
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e5m2 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e2m1 : require
#extension GL_EXT_float_e3m2 : require
#extension GL_EXT_float_e2m3 : require
#extension GL_EXT_float_ue8m0 : require
#extension GL_EXT_float_mxint8 : require
layout(binding = 0) buffer Out { int dst[]; };
void main() {
  dst[0] = int(float(bfloat16_t(1.01171875)) == 1.015625);
  dst[1] = int(float(floate5m2_t(1.4)) == 1.5);
  dst[2] = int(float(floate4m3_t(1.1)) == 1.125);
  dst[3] = int(isnan(float(floate4m3_t(500.0))));
  dst[4] = int(float(floate2m1_t(2.75)) == 3.0);
  dst[5] = int(float(floate3m2_t(100.0)) == 28.0);
  dst[6] = int(float(floate2m3_t(0.1)) == 0.125);
  dst[7] = int(float(floatue8m0_t(7.0)) == 8.0);
  dst[8] = int(float(floatmxint8_t(0.01)) == 0.015625);
}
