// A little Vulkan, for main.cpp. All memory is mapped, and all objects last as long as their Gpu.
#pragma once
#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

// A structure with its type, and zeros.
#define INFO(type, tag, name) \
  type name{};                \
  name.sType = VK_STRUCTURE_TYPE_##tag

inline void must(VkResult result) {
  if (result != VK_SUCCESS) std::fprintf(stderr, "Vulkan error %d\n", result), std::exit(2);
}

struct Buffer {
  VkBuffer handle;
  float *values;
  VkDeviceMemory memory;
};

struct Binding {
  VkDescriptorType type;
  uint32_t count = 1;
  VkDescriptorBindingFlags flags = 0;
  const VkSampler *samplers = nullptr;
};

struct Kernel {
  VkDescriptorSetLayout set_layout;
  VkPipelineLayout layout;
  VkPipeline pipeline;
};

struct Gpu {
  VkInstance instance;
  VkDevice device;
  VkQueue queue;
  VkCommandPool pool;
  std::vector<std::function<void()>> cleanups;

  explicit Gpu(bool is_robust = false) {
    INFO(VkApplicationInfo, APPLICATION_INFO, application);
    application.apiVersion = VK_API_VERSION_1_4;
    INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, about);
    about.pApplicationInfo = &application;
    must(vkCreateInstance(&about, nullptr, &instance));
    uint32_t one = 1;
    VkPhysicalDevice physical;
    vkEnumeratePhysicalDevices(instance, &one, &physical);
    vkGetPhysicalDeviceMemoryProperties(physical, &memories);
    INFO(VkPhysicalDeviceVulkan14Features, PHYSICAL_DEVICE_VULKAN_1_4_FEATURES, newest);
    newest.pushDescriptor = newest.maintenance5 = newest.maintenance6 = newest.pipelineRobustness = true;
    INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, newer);
    newer.pNext = &newest;
    newer.inlineUniformBlock = newer.synchronization2 = newer.dynamicRendering = newer.maintenance4 = true;
    INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, features);
    features.pNext = &newer;
    features.bufferDeviceAddress = features.runtimeDescriptorArray = features.descriptorBindingPartiallyBound = true;
    features.descriptorBindingStorageBufferUpdateAfterBind = features.timelineSemaphore = true;
    VkPhysicalDeviceFeatures core{};
    core.robustBufferAccess = is_robust;
    core.shaderStorageBufferArrayDynamicIndexing = true;
    float priorities[] = {1, 1};
    VkQueueFamilyProperties family;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &one, &family);
    INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, queues);
    queue_count = queues.queueCount = family.queueCount > 1 ? 2 : 1;
    queues.pQueuePriorities = priorities;
    INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, info);
    info.pNext = &features;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queues;
    info.pEnabledFeatures = &core;
    must(vkCreateDevice(physical, &info, nullptr, &device));
    queue = queue_number(0);
    pool = new_pool();
  }

  ~Gpu() {
    vkDeviceWaitIdle(device);
    for (; !cleanups.empty(); cleanups.pop_back()) cleanups.back()();
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
  }

  // On a device with one queue, they are all that one.
  VkQueue queue_number(uint32_t number) {
    VkQueue found;
    vkGetDeviceQueue(device, 0, number % queue_count, &found);
    return found;
  }

  template <class Info, class Object>
  Object make(VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *, Object *),
              void (*destroy)(VkDevice, Object, const VkAllocationCallbacks *), const Info &info) {
    Object made;
    must(create(device, &info, nullptr, &made));
    if (destroy) cleanups.push_back([=] { destroy(device, made, nullptr); });
    return made;
  }

  VkCommandPool new_pool() {
    INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, info);
    return make(vkCreateCommandPool, vkDestroyCommandPool, info);
  }

  VkDeviceMemory memory(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted, bool is_kept = true) {
    INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, flags);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, info);
    info.pNext = &flags;
    info.allocationSize = needs.size;
    auto &type = info.memoryTypeIndex;
    while (!(needs.memoryTypeBits >> type & 1) || (memories.memoryTypes[type].propertyFlags & wanted) != wanted) type++;
    return make(vkAllocateMemory, is_kept ? vkFreeMemory : nullptr, info);
  }

  // Holds `first`, `first + 1` and so on. With `within`, it lies in that one's memory, from `offset` on.
  Buffer buffer(size_t count, float first, const Buffer *within = nullptr, size_t offset = 0, bool is_kept = true) {
    INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, info);
    info.size = 4 * count;
    info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | extra_usage;
    Buffer made{make(vkCreateBuffer, is_kept ? vkDestroyBuffer : nullptr, info), nullptr, {}};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, made.handle, &needs);
    auto mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    made.memory = within ? within->memory : memory(needs, mapped, is_kept);
    must(vkBindBufferMemory(device, made.handle, made.memory, offset));
    if (within) made.values = within->values + offset / 4;
    else must(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, (void **)&made.values));
    for (size_t i = 0; i < count; i++) made.values[i] = first + i;
    return made;
  }

  VkDeviceAddress address(const Buffer &buffer) {
    INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, info);
    info.buffer = buffer.handle;
    return vkGetBufferDeviceAddress(device, &info);
  }

  // The module is passed in the stage itself if `is_inline`.
  VkPipelineShaderStageCreateInfo stage(const std::string &name, VkShaderStageFlagBits kind, bool is_inline = false) {
    std::ifstream file("out/spv/" + name + ".spv", std::ios::binary | std::ios::ate);
    words.resize(file.tellg() / 4);
    file.seekg(0).read((char *)words.data(), 4 * words.size());
    code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(), words.data()};
    INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, made);
    made.stage = kind;
    made.pName = "main";
    if (is_inline) made.pNext = &code;
    else made.module = make(vkCreateShaderModule, vkDestroyShaderModule, code);
    return made;
  }

  // Its constants are a width of 4 and a factor of 3, and it has eight bytes of push constants.
  Kernel kernel(const std::string &name, const std::vector<Binding> &bindings,
                VkDescriptorSetLayoutCreateFlags flags = 0, const void *next = nullptr, bool is_inline = false) {
    std::vector<VkDescriptorSetLayoutBinding> all;
    std::vector<VkDescriptorBindingFlags> all_flags;
    for (auto &binding : bindings) {
      all.push_back({uint32_t(all.size()), binding.type, binding.count, VK_SHADER_STAGE_COMPUTE_BIT, binding.samplers});
      all_flags.push_back(binding.flags);
    }
    INFO(VkDescriptorSetLayoutBindingFlagsCreateInfo, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, of_bindings);
    INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, set);
    set.pNext = &of_bindings;
    set.flags = flags;
    set.bindingCount = of_bindings.bindingCount = all.size();
    set.pBindings = all.data();
    of_bindings.pBindingFlags = all_flags.data();
    Kernel made{make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, set), {}, {}};
    VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
    VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &made.set_layout, 1, &range};
    made.layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout, layout);
    struct { float factor = 3; uint32_t width = 4; } constants;
    VkSpecializationMapEntry entries[] = {{0, 4, 4}, {1, 0, 4}};
    VkSpecializationInfo specialisation{2, entries, sizeof constants, &constants};
    INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, info);
    info.pNext = next;
    info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
    info.stage = stage(name, VK_SHADER_STAGE_COMPUTE_BIT, is_inline);
    info.stage.pSpecializationInfo = &specialisation;
    info.layout = made.layout;
    must(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made.pipeline));
    cleanups.push_back([=] { vkDestroyPipeline(device, made.pipeline, nullptr); });
    return made;
  }

  VkDescriptorSet set(const Kernel &kernel) {
    std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 64}};
    for (int type = 0; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC; type++) sizes.push_back({VkDescriptorType(type), 128});
    INFO(VkDescriptorPoolInlineUniformBlockCreateInfo, DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, blocks);
    blocks.maxInlineUniformBlockBindings = 1;
    VkDescriptorPoolCreateInfo pool{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks,
                                    VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, uint32_t(sizes.size()), sizes.data()};
    VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                     make(vkCreateDescriptorPool, vkDestroyDescriptorPool, pool), 1, &kernel.set_layout};
    VkDescriptorSet made;
    must(vkAllocateDescriptorSets(device, &info, &made));
    return made;
  }

  // What it writes is visible to the host and to later commands.
  VkCommandBuffer record(const std::function<void(VkCommandBuffer)> &commands, VkCommandBufferUsageFlags flags = 0,
                         VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY, VkCommandPool from = VK_NULL_HANDLE) {
    VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, from ? from : pool, level, 1};
    VkCommandBuffer made;
    must(vkAllocateCommandBuffers(device, &info, &made));
    INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, inherited);
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, flags, &inherited};
    must(vkBeginCommandBuffer(made, &begin));
    commands(made);
    barrier(made);
    must(vkEndCommandBuffer(made));
    return made;
  }

  static void barrier(VkCommandBuffer commands, VkImage image = VK_NULL_HANDLE, VkImageLayout from = {}, VkImageLayout to = {}) {
    auto all = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, VkAccessFlags(all | VK_ACCESS_HOST_READ_BIT)};
    VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, VkAccessFlags(all), from, to,
                                VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &memory, 0, nullptr, image ? 1 : 0, &change);
  }

  void submit(VkCommandBuffer commands, VkQueue to = VK_NULL_HANDLE, VkFence fence = VK_NULL_HANDLE) {
    INFO(VkSubmitInfo, SUBMIT_INFO, info);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    must(vkQueueSubmit(to ? to : queue, 1, &info, fence));
  }

  void run(VkCommandBuffer commands) {
    INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, info);
    VkFence fence = make(vkCreateFence, vkDestroyFence, info);
    submit(commands, queue, fence);
    must(vkWaitForFences(device, 1, &fence, true, UINT64_MAX));
  }

  VkBufferUsageFlags extra_usage = 0;

 private:
  uint32_t queue_count;
  VkPhysicalDeviceMemoryProperties memories;
  std::vector<uint32_t> words;
  VkShaderModuleCreateInfo code;
};
