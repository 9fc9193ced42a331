// The members lie beyond the last line of the shader.
//
//
//
//
//
//
//
struct Light {
  float power;
};
