// Compiles, optimises and validates a shader as spvkiln does, so that GCC can count what runs.
//
// The counts must be the same on every run, or the library would not be. Many of shaderc's tables are
// keyed by address, so the heap and the stack are both arrays of this program, at fixed addresses.

#include <pthread.h>
#include <shaderc/shaderc.h>
#include <spirv-tools/libspirv.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>

namespace {

constexpr size_t kGrain = 16, kReusedUpTo = 1 << 16;
alignas(4096) char heap[1 << 30], stack[1 << 24], text[1 << 20];
size_t heap_used;
void *free_lists[kReusedUpTo / kGrain + 1];

void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "error: %s\n", what);
  _Exit(1);
}

void finish(const uint32_t *words, size_t count, std::initializer_list<const char *> passes) {
  spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1);
  spv_optimizer_options options = spvOptimizerOptionsCreate();
  spvOptimizerOptionsSetRunValidator(options, false);
  for (const char *pass : passes) require(spvOptimizerRegisterPassFromFlag(optimizer, pass), pass);
  spv_binary module = nullptr;
  require(spvOptimizerRun(optimizer, words, count, &module, options) == SPV_SUCCESS, "the optimiser failed");

  spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
  spv_validator_options rules = spvValidatorOptionsCreate();
  spvValidatorOptionsSetFriendlyNames(rules, false);
  spv_const_binary_t view = {module->code, module->wordCount};
  require(spvValidateWithOptions(context, rules, &view, nullptr) == SPV_SUCCESS, "the module is not valid");

  spvValidatorOptionsDestroy(rules);
  spvContextDestroy(context);
  spvBinaryDestroy(module);
  spvOptimizerOptionsDestroy(options);
  spvOptimizerDestroy(optimizer);
}

// The shader's first lines say what each bit of VARIANT does.
void *train(void *) {
  shaderc_compiler_t compiler = shaderc_compiler_initialize();
  for (int variant = 0; variant < 32; variant++) {
    char number[12];
    snprintf(number, sizeof number, "%d", variant);
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
    shaderc_compile_options_add_macro_definition(options, "VARIANT", 7, number, strlen(number));
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, text, strlen(text), shaderc_compute_shader, "training", "main", options);
    require(shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success,
            shaderc_result_get_error_message(result));
    auto words = reinterpret_cast<const uint32_t *>(shaderc_result_get_bytes(result));
    size_t count = shaderc_result_get_length(result) / sizeof *words;
    finish(words, count, {"--strip-debug", "-O"});
    if (variant % 5 == 0) finish(words, count, {"--strip-debug", "-Os"});
    if (variant % 3 == 0) finish(words, count, {"--ssa-rewrite", "--local-redundancy-elimination"});
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
  }
  return nullptr;
}

}  // namespace

// Each block has its number of grains in the grain before it.
void *operator new(size_t size) {
  size_t grains = size / kGrain + 1;
  if (size < kReusedUpTo && free_lists[grains]) {
    void *block = free_lists[grains];
    free_lists[grains] = *static_cast<void **>(block);
    return block;
  }
  char *header = heap + heap_used;
  heap_used += (grains + 1) * kGrain;
  require(heap_used <= sizeof heap, "the training heap is full");
  *reinterpret_cast<size_t *>(header) = grains;
  return header + kGrain;
}

void operator delete(void *block) noexcept {
  if (!block) return;
  size_t grains = *reinterpret_cast<size_t *>(static_cast<char *>(block) - kGrain);
  if (grains > kReusedUpTo / kGrain) return;
  *static_cast<void **>(block) = free_lists[grains];
  free_lists[grains] = block;
}

int main(int count, char **arguments) {
  FILE *file = count == 2 ? fopen(arguments[1], "r") : nullptr;
  require(file && fread(text, 1, sizeof text - 1, file) > 0, "usage: train SHADER");
  pthread_attr_t attributes;
  pthread_t thread;
  require(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stack, sizeof stack) == 0 &&
              pthread_create(&thread, &attributes, train, nullptr) == 0 && pthread_join(thread, nullptr) == 0,
          "cannot run a thread");
}
