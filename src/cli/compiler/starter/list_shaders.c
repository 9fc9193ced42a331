/* Prints each shader in the generated registry. `code` and `size` are what vkCreateShaderModule takes. */
#include <stdio.h>

#include "shaders.h"

int main(void) {
  for (size_t index = 0; index < shaders_count(); index++) {
    const spvkiln_shader *shader = shaders_at(index);
    printf("%s: %zu bytes\n", shader->name, shader->size);
  }
  return shaders_find("scale_float") == NULL;
}
