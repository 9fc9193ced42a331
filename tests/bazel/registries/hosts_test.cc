// Nothing here refers to the registries, yet their shaders are registered.
#include "runtime.h"

int main() {
  const auto& names = runtime::api::shader_registry().names;
  return names.count("fill_more_2_f32") == 1 && names.count("plain") == 2 ? 0 : 1;
}
