// Prints the name and size of each shader that is linked in, from two registries.
#include <cstdio>

#include "effects/effects.h"
#include "shaders/registry.h"

static void print(const spvkiln_shader* shader) { std::printf("%s %zu\n", shader->name, shader->size); }

int main() {
  for (size_t index = 0; index < registry_count(); ++index) print(registry_at(index));
  for (size_t index = 0; index < effects_count(); ++index) print(effects_at(index));
}
