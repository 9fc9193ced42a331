// Takes a shader and its layout from the registry, runs it on the first Vulkan device, and checks the numbers.

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "shaders.hpp"

#define CHECK(call) check(call, #call)

namespace {

constexpr uint32_t kCount = 256;

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) {
    std::fprintf(stderr, "%s gave %d\n", call, result);
    std::exit(1);
  }
}

struct Gpu {
  VkPhysicalDevice physical;
  VkDevice device;
  uint32_t queue_family = 0;
};

Gpu open_first_device(VkInstance instance) {
  Gpu gpu;
  uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(instance, &count, &gpu.physical) < 0 || count == 0) {
    check(VK_ERROR_INITIALIZATION_FAILED, "vkEnumeratePhysicalDevices");
  }
  vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &count, families.data());
  while (!(families.at(gpu.queue_family).queueFlags & VK_QUEUE_COMPUTE_BIT)) gpu.queue_family++;

  const float priority = 1;
  VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, gpu.queue_family, 1, &priority};
  VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue, 0, nullptr, 0, nullptr, nullptr};
  CHECK(vkCreateDevice(gpu.physical, &info, nullptr, &gpu.device));
  return gpu;
}

struct Buffer {
  VkBuffer handle;
  float* values;
};

Buffer make_buffer(const Gpu& gpu) {
  Buffer buffer;
  VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, kCount * sizeof(float),
                          VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, VK_SHARING_MODE_EXCLUSIVE, 0, nullptr};
  CHECK(vkCreateBuffer(gpu.device, &info, nullptr, &buffer.handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(gpu.device, buffer.handle, &needs);
  VkPhysicalDeviceMemoryProperties offered;
  vkGetPhysicalDeviceMemoryProperties(gpu.physical, &offered);
  // Vulkan promises that such a type exists.
  const VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & mappable) != mappable) type++;

  VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(gpu.device, &allocation, nullptr, &memory));
  CHECK(vkBindBufferMemory(gpu.device, buffer.handle, memory, 0));
  CHECK(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&buffer.values)));
  return buffer;
}

struct Pipeline {
  VkDescriptorSetLayout set_layout;
  VkPipelineLayout layout;
  VkPipeline handle;
};

// Nothing here is particular to one shader: the registry says what it takes.
Pipeline make_pipeline(VkDevice device, const spvkiln_shader& shader) {
  Pipeline pipeline;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (uint32_t i = 0; i < shader.binding_count; i++) {
    const spvkiln_binding& binding = shader.bindings[i];
    bindings.push_back({binding.binding, VkDescriptorType(binding.type), binding.count, shader.stage, nullptr});
  }
  VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                      shader.binding_count, bindings.data()};
  CHECK(vkCreateDescriptorSetLayout(device, &set, nullptr, &pipeline.set_layout));
  VkPushConstantRange push{shader.stage, 0, shader.push_constant_size};
  VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &pipeline.set_layout,
                                    push.size > 0, &push};
  CHECK(vkCreatePipelineLayout(device, &layout, nullptr, &pipeline.layout));

  VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, shader.size, shader.code};
  VkShaderModule module;
  CHECK(vkCreateShaderModule(device, &code, nullptr, &module));
  VkPipelineShaderStageCreateInfo stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                        VkShaderStageFlagBits(shader.stage), module, shader.entry_point, nullptr};
  VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage, pipeline.layout,
                                   VK_NULL_HANDLE, 0};
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle));
  return pipeline;
}

VkDescriptorSet bind_in_order(VkDevice device, const Pipeline& pipeline, const std::vector<Buffer>& buffers) {
  VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, uint32_t(buffers.size())};
  VkDescriptorPoolCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorPool(device, &info, nullptr, &pool));
  VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &pipeline.set_layout};
  VkDescriptorSet set;
  CHECK(vkAllocateDescriptorSets(device, &wanted, &set));
  for (uint32_t i = 0; i < buffers.size(); i++) {
    VkDescriptorBufferInfo buffer{buffers[i].handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, 0, 1, size.type, nullptr, &buffer, nullptr};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  return set;
}

void dispatch(const Gpu& gpu, const spvkiln_shader& shader, const std::vector<Buffer>& buffers, const void* push) {
  const Pipeline pipeline = make_pipeline(gpu.device, shader);
  const VkDescriptorSet set = bind_in_order(gpu.device, pipeline, buffers);
  VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, gpu.queue_family};
  VkCommandPool pool;
  CHECK(vkCreateCommandPool(gpu.device, &info, nullptr, &pool));
  VkCommandBufferAllocateInfo wanted{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                     VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(gpu.device, &wanted, &commands));

  VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0, nullptr};
  CHECK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1, &set, 0, nullptr);
  vkCmdPushConstants(commands, pipeline.layout, shader.stage, 0, shader.push_constant_size, push);
  vkCmdDispatch(commands, (kCount / 4 + shader.local_size[0] - 1) / shader.local_size[0], 1, 1);
  VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                       nullptr, 0, nullptr);
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(gpu.device, gpu.queue_family, 0, &queue);
  VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands, 0, nullptr};
  CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));
}

}  // namespace

// The Vulkan objects go with the process.
int main() {
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, "run_scale", 0, nullptr, 0, VK_API_VERSION_1_1};
  VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 0, nullptr};
  VkInstance instance;
  CHECK(vkCreateInstance(&info, nullptr, &instance));
  const Gpu gpu = open_first_device(instance);

  // This line does not compile if that combination is not built.
  constexpr shaders::Variant variant = shaders::scale(shaders::DType::Float, shaders::Storage::Buffer).value();
  const spvkiln_shader& shader = shaders::get(variant);

  const Buffer out = make_buffer(gpu), in = make_buffer(gpu);
  for (uint32_t i = 0; i < kCount; i++) in.values[i] = float(i);
  // The registry has the shader's own layout, so members that are set by name stay right when the shader reorders them.
  shaders::layouts::scale::PushConstants push{};
  push.texels = kCount / 4;
  push.factor = 2.5f;
  dispatch(gpu, shader, {out, in}, &push);

  for (uint32_t i = 0; i < kCount; i++) {
    if (out.values[i] != in.values[i] * push.factor) {
      std::fprintf(stderr, "element %u is %g, not %g\n", i, out.values[i], in.values[i] * push.factor);
      return 1;
    }
  }
  std::printf("%s scaled %u numbers\n", shader.name, kCount);
}
