// The registry finds a variant by name, and holds SPIR-V.
#include "shaders/registry.hpp"

int main() {
  const uint32_t spirv_magic = 0x07230203;
  const spvkiln_shader* scale = registry_find("scale_float");
  return scale && scale->code[0] == spirv_magic && !registry_find("scale_double") ? 0 : 1;
}
