/* Three registries in one program hold the same modules, however they are stored and included. */
#include <string.h>

#include "in_arrays.h"
#include "packed.h"
#include "tests/bazel/registries/embedded.h"

static int same(const spvkiln_shader *a, const spvkiln_shader *b) {
  return a && b && a->size == b->size && memcmp(a->code, b->code, a->size) == 0;
}

int main(void) {
  size_t matches = 0;
  for (size_t index = 0; index < in_arrays_count(); ++index) {
    const spvkiln_shader *shader = in_arrays_at(index);
    matches += same(shader, embedded_find(shader->name)) && same(shader, packed_find(shader->name));
  }
  return matches == 7 ? 0 : 1;
}
