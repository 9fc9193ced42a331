// Prints the name and size of each shader that is linked in.
#include <cstdio>

#include "shaders/registry.h"

int main() {
  for (size_t index = 0; index < registry_count(); ++index) {
    const spvkiln_shader* shader = registry_at(index);
    std::printf("%s %zu\n", shader->name, shader->size);
  }
}
