#include <cassert>
#include <cstdio>

#include "shaders.hpp"

using namespace shaders;

static_assert(!gain(GainFamily::Invert, Type::Int));

int main() {
  constexpr Variant variant = gain(GainFamily::Gain, Type::Int).value();
  static_assert(variant == Variant::gain_whole);
  const spvkiln_shader &shader = get(variant);
  assert(find("gain_whole") == &shader && find_registered("gain", "int") == &shader);
  std::printf("%d %s %s\n", int(shaders_count()), shader.name, shader.bindings[1].name);
}
