#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "shaders.h"

/* No shader here has kernels, so this only has to compile. */
static size_t weigh(const spvkiln_kernel *k) {
  const spvkiln_argument *a = k->arguments;
  const spvkiln_host_value *h = k->host_values;
  const spvkiln_literal_sampler *s = k->literal_samplers;
  const spvkiln_printf_string *p = k->printf_strings;
  return strlen(k->name) + k->argument_count + k->binding_count + k->spec_constant_count + k->host_value_count +
         k->literal_sampler_count + k->printf_string_count + k->push_constant_size + k->required_local_size[2] +
         k->bindings->set + k->spec_constants->id + strlen(a->name) + strlen(a->kind) + strlen(a->type_name) +
         a->ordinal + a->set + a->binding + a->offset + a->size + (a->spec_id == SPVKILN_NONE) + strlen(h->name) +
         h->data[0] + h->buffer_size + h->set + h->binding + h->offset + h->size + strlen(s->addressing) +
         strlen(s->filter) + s->normalized + s->mask + s->set + s->binding + strlen(p->text) + p->argument_sizes[0] +
         p->argument_count + p->id;
}

int main(void) {
  const spvkiln_shader *s = shaders_find("gain_whole");
  const spvkiln_binding *b = &s->bindings[1];
  const spvkiln_spec_constant *c = s->spec_constants;
  assert(s == shaders_at(1) && s == shaders_find_registered("gain", "int") && strlen(shaders_digest()) == 64);
  assert(s->code[0] == 0x07230203 && s->size % 4 == 0 && !strcmp(s->entry_point, "main") && s->stage == 0x20);
  assert(s->binding_count == 2 && b->set == 0 && b->binding == 1 && b->type == 7 && b->count == 1);
  assert(s->spec_constant_count == 1 && c->id == 3 && c->size == 4 && c->default_bits == 0);
  assert(s->push_constant_size == 4 && s->required_subgroup_size == 0 && s->local_size[0] == 4 && s->tile_size[0] == 2);
  assert(!strcmp(s->weight_storage, "BUFFER") && !s->bias_storage && !strcmp(c->name, "offset"));
  assert((!s->feature_count || s->features[0]) && (!s->device_extension_count || s->device_extensions[0]));
  assert(!s->kernel_count || weigh(s->kernels));
  printf("%d %s %s\n", (int)shaders_count(), s->name, b->name);
  return 0;
}
