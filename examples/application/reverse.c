/* Runs the tutorial's shader once, on as many floats as its argument says. It knows nothing of spvkiln. */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define MUST(call) ((call) >= VK_SUCCESS ? (void)0 : (fputs(#call " has failed\n", stderr), exit(1)))
#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name##_INFO

int main(int argc, char **argv) {
  static uint32_t code[4096];
  FILE *file = fopen("out/spv/reverse_float_64.spv", "rb");
  int count = argc == 2 ? atoi(argv[1]) : 0;
  if (!file || count < 1) return fputs("usage: reverse COUNT, beside the built folder `out`\n", stderr), 2;
  size_t code_size = fread(code, 1, sizeof code, file);

  VkInstance instance;
  VkApplicationInfo application = {INFO(APPLICATION), .apiVersion = VK_API_VERSION_1_1};
  MUST(vkCreateInstance(&(VkInstanceCreateInfo){INFO(INSTANCE_CREATE), .pApplicationInfo = &application}, NULL, &instance));
  VkPhysicalDevice physical;
  MUST(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
  VkDevice device;
  VkDeviceQueueCreateInfo queues = {INFO(DEVICE_QUEUE_CREATE), .queueCount = 1, .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo device_info = {INFO(DEVICE_CREATE), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues};
  MUST(vkCreateDevice(physical, &device_info, NULL, &device));

  VkBuffer buffer;
  VkBufferCreateInfo buffer_info = {INFO(BUFFER_CREATE), .size = count * sizeof(float), .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  MUST(vkCreateBuffer(device, &buffer_info, NULL, &buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties offered;
  vkGetPhysicalDeviceMemoryProperties(physical, &offered);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1 && offered.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) type++;
  VkDeviceMemory memory;
  VkMemoryAllocateInfo memory_info = {INFO(MEMORY_ALLOCATE), .allocationSize = needs.size + 256, .memoryTypeIndex = type};
  MUST(vkAllocateMemory(device, &memory_info, NULL, &memory));
  MUST(vkBindBufferMemory(device, buffer, memory, 0));
  float *values;
  MUST(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&values));
  for (int i = 0; i < count; i++) values[i] = i;

  VkDescriptorSetLayout set_layout;
  VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  VkDescriptorSetLayoutCreateInfo set_layout_info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE), .bindingCount = 1, .pBindings = &binding};
  MUST(vkCreateDescriptorSetLayout(device, &set_layout_info, NULL, &set_layout));
  VkComputePipelineCreateInfo kernel = {
      INFO(COMPUTE_PIPELINE_CREATE),
      .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
  };
  VkPipelineLayoutCreateInfo layout_info = {INFO(PIPELINE_LAYOUT_CREATE), .setLayoutCount = 1, .pSetLayouts = &set_layout};
  MUST(vkCreatePipelineLayout(device, &layout_info, NULL, &kernel.layout));
  VkShaderModuleCreateInfo module_info = {INFO(SHADER_MODULE_CREATE), .codeSize = code_size, .pCode = code};
  MUST(vkCreateShaderModule(device, &module_info, NULL, &kernel.stage.module));
  VkPipeline pipeline;
  MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &kernel, NULL, &pipeline));

  VkDescriptorSetAllocateInfo set_info = {INFO(DESCRIPTOR_SET_ALLOCATE), .descriptorSetCount = 1, .pSetLayouts = &set_layout};
  VkDescriptorPoolSize room = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  VkDescriptorPoolCreateInfo pool_info = {INFO(DESCRIPTOR_POOL_CREATE), .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &room};
  MUST(vkCreateDescriptorPool(device, &pool_info, NULL, &set_info.descriptorPool));
  VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .descriptorCount = 1,
      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE},
  };
  MUST(vkAllocateDescriptorSets(device, &set_info, &write.dstSet));
  vkUpdateDescriptorSets(device, 1, &write, 0, NULL);

  VkCommandBuffer commands;
  VkCommandBufferAllocateInfo commands_info = {INFO(COMMAND_BUFFER_ALLOCATE), .commandBufferCount = 1};
  MUST(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){INFO(COMMAND_POOL_CREATE)}, NULL, &commands_info.commandPool));
  MUST(vkAllocateCommandBuffers(device, &commands_info, &commands));
  MUST(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN)}));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &write.dstSet, 0, NULL);
  vkCmdDispatch(commands, 1, 1, 1);
  VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
  MUST(vkEndCommandBuffer(commands));
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  MUST(vkQueueSubmit(queue, 1, &(VkSubmitInfo){INFO(SUBMIT), .commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE));
  MUST(vkQueueWaitIdle(queue));
  printf("the last value is now %g\n", values[count - 1]);
}
