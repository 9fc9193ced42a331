// A Vulkan driver that passes for a discrete GPU, hands its work to lavapipe, and misbehaves on cue.
// The cue is a float constant in a shader. LAVAPIPE names the real driver; SUBMISSIONS names a log.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static const float CRASH = 1001, HANG = 1002, LOSE_DEVICE = 1003, MISCOMPILE = 1004, MEET = 1005;

static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_properties2;
static PFN_vkGetDeviceProcAddr real_device_function;
static PFN_vkCreateShaderModule real_create_module;
static PFN_vkQueueSubmit real_submit;
static float cue;

static void *lavapipe(const char *name) { return dlsym(dlopen(LAVAPIPE, RTLD_NOW), name); }

static void disguise(VkPhysicalDeviceProperties *properties) {
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  strcpy(properties->deviceName, "Mock GPU");
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
  real_properties(device, out);
  disguise(out);
}

static void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *out) {
  real_properties2(device, out);
  disguise(&out->properties);
  for (VkBaseOutStructure *next = out->pNext; next; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) {
      ((VkPhysicalDeviceDriverProperties *)next)->driverID = VK_DRIVER_ID_MESA_RADV;
    }
  }
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
  VkShaderModuleCreateInfo changed = *info;
  float *words = memcpy(malloc(info->codeSize), info->pCode, info->codeSize);
  cue = 0;
  for (size_t i = 0; i < info->codeSize / 4; i++) {
    if (words[i] >= CRASH && words[i] <= MEET) cue = words[i];
    if (words[i] == MISCOMPILE) words[i] = 2008;
  }
  changed.pCode = (const uint32_t *)words;
  VkResult result = real_create_module(device, &changed, allocator, module);
  free(words);
  return result;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
  FILE *log = fopen(SUBMISSIONS, "a");
  fputc('.', log);
  fclose(log);
  // Only a second worker can make the log longer.
  struct stat status;
  while (cue == MEET && !stat(SUBMISSIONS, &status) && status.st_size < 2) usleep(1000);
  if (cue == CRASH) abort();
  while (cue == HANG) sleep(1);
  return cue == LOSE_DEVICE ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, submits, fence);
}

#define WRAP(function, real, mine) \
  if (found && !strcmp(name, #function)) return real = (PFN_##function)found, (PFN_vkVoidFunction)mine

static PFN_vkVoidFunction device_function(VkDevice device, const char *name) {
  PFN_vkVoidFunction found = real_device_function(device, name);
  WRAP(vkCreateShaderModule, real_create_module, create_module);
  WRAP(vkQueueSubmit, real_submit, submit);
  return found;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
  PFN_vkVoidFunction found = ((PFN_vkGetInstanceProcAddr)lavapipe("vk_icdGetInstanceProcAddr"))(instance, name);
  WRAP(vkGetPhysicalDeviceProperties, real_properties, get_properties);
  WRAP(vkGetPhysicalDeviceProperties2, real_properties2, get_properties2);
  WRAP(vkGetDeviceProcAddr, real_device_function, device_function);
  return found;
}
