// An application for `spvkiln record`. Its argument names one way of using Vulkan, and it prints what the device wrote.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <thread>

#include "gpu.hpp"

const auto STORAGE = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, UNIFORM = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
const auto COMPUTE = VK_PIPELINE_BIND_POINT_COMPUTE;
const auto STAGE = VK_SHADER_STAGE_COMPUTE_BIT;
const auto PUSHED = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT;
const auto LATE = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;

void show(const float *values, int count = 8) {
  for (int i = 0; i < count; i++) std::printf("%g ", values[i]);
  std::puts("");
  std::fflush(stdout);
}

VkWriteDescriptorSet write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, const VkDescriptorBufferInfo *buffers,
                           uint32_t count = 1, uint32_t element = 0) {
  return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, element, count, type, nullptr, buffers, nullptr};
}

// scale.comp, which makes `3 * src[i] + 0.5` of the first seven values.
struct Scale {
  Gpu gpu;
  Buffer src = gpu.buffer(8, 10), dst = gpu.buffer(8, -8), settings = new_settings(0.5);
  VkDescriptorBufferInfo ranges[3] = {{src.handle, 0, VK_WHOLE_SIZE}, {dst.handle, 0, 32}, {settings.handle, 0, 16}};
  std::vector<Binding> bindings{{STORAGE}, {STORAGE}, {UNIFORM}};
  Kernel kernel;
  VkDescriptorSet set = VK_NULL_HANDLE;
  uint32_t count = 7;

  explicit Scale(bool is_robust = false) : gpu(is_robust) {}

  Buffer new_settings(float bias, size_t at = 0) {
    Buffer made = gpu.buffer(at + 4, bias - at);
    std::memset(made.values + at + 1, 0, 12);
    return made;
  }

  // The first write runs on into the second binding.
  std::vector<VkWriteDescriptorSet> writes(VkDescriptorSet to) {
    return {write(to, 0, bindings[0].type, ranges, 2), write(to, 2, bindings[2].type, ranges + 2)};
  }

  void prepare(VkDescriptorSetLayoutCreateFlags flags = 0, const void *next = nullptr) {
    kernel = gpu.kernel("scale", bindings, flags, next);
    if (flags == PUSHED) return;
    set = gpu.set(kernel);
    vkUpdateDescriptorSets(gpu.device, 2, writes(set).data(), 0, nullptr);
  }

  void bind(VkCommandBuffer commands, std::vector<uint32_t> offsets = {}) {
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    if (set) vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, offsets.size(), offsets.data());
    vkCmdPushConstants(commands, kernel.layout, STAGE, 0, 4, &count);
  }

  void dispatch(VkCommandBuffer commands) { bind(commands), vkCmdDispatch(commands, 2, 1, 1); }
  VkCommandBuffer record(VkCommandBufferUsageFlags flags = 0) { return gpu.record([&](auto commands) { dispatch(commands); }, flags); }
  void run(const std::function<void(VkCommandBuffer)> &commands) { gpu.run(gpu.record(commands)), show(dst.values); }
  void run() { gpu.run(record()), show(dst.values); }

  VkDescriptorUpdateTemplate update_template(VkDescriptorUpdateTemplateType type) {
    VkDescriptorUpdateTemplateEntry entries[] = {{0, 0, 2, STORAGE, 0, sizeof *ranges}, {2, 0, 1, UNIFORM, 2 * sizeof *ranges, 0}};
    VkDescriptorUpdateTemplateCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 2, entries,
                                              type, kernel.set_layout, COMPUTE, kernel.layout, 0};
    return gpu.make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate, info);
  }
};

void plain() {
  Scale s;
  s.prepare();
  s.run();
}

// Reads `src[8]`, which is past the range.
void overrun(bool is_robust, const void *next = nullptr) {
  Scale s(is_robust);
  s.src = s.gpu.buffer(64, 10);
  s.ranges[0] = {s.src.handle, 0, 32};
  ((uint32_t *)s.settings.values)[3] = 2;
  s.prepare(0, next);
  s.gpu.run(s.record());
  show(s.dst.values, 6);
}

void in_place(uint32_t shift) {
  Scale s;
  Buffer whole = s.gpu.buffer(128, 0);
  s.src = s.gpu.buffer(16, 10, &whole, 256);
  s.dst = s.gpu.buffer(8, 10, &whole, 256);
  s.ranges[0].buffer = s.src.handle;
  s.ranges[1].buffer = s.dst.handle;
  ((uint32_t *)s.settings.values)[3] = shift;
  s.prepare();
  s.gpu.run(s.record());
  show(s.dst.values, shift ? 0 : 8);
}

void images() {
  Gpu gpu;
  gpu.extra_usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  Buffer texels = gpu.buffer(32, 1.0f / 7), result = gpu.buffer(32, 0);
  VkImage last;
  auto region = [](uint32_t width) { return VkBufferImageCopy{0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {width, 2, 1}}; };
  auto image = [&](VkFormat format, uint32_t width, VkImageUsageFlags usage, VkImageLayout layout, VkSampler sampler) {
    INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, info);
    info.imageType = VK_IMAGE_TYPE_2D, info.format = format, info.extent = {width, 2, 1};
    info.mipLevels = info.arrayLayers = 1, info.samples = VK_SAMPLE_COUNT_1_BIT, info.usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    last = gpu.make(vkCreateImage, vkDestroyImage, info);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, last, &needs);
    must(vkBindImageMemory(gpu.device, last, gpu.memory(needs, 0), 0));
    gpu.run(gpu.record([&](auto commands) {
      auto part = region(width);
      Gpu::barrier(commands, last, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
      vkCmdCopyBufferToImage(commands, texels.handle, last, VK_IMAGE_LAYOUT_GENERAL, 1, &part);
      Gpu::barrier(commands, last, VK_IMAGE_LAYOUT_GENERAL, layout);
    }));
    VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, last, VK_IMAGE_VIEW_TYPE_2D, format, {},
                               {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
    return VkDescriptorImageInfo{sampler, gpu.make(vkCreateImageView, vkDestroyImageView, view), layout};
  };
  auto sampler = [&](VkFilter filter, VkSamplerAddressMode mode) {
    INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, info);
    info.magFilter = info.minFilter = filter, info.addressModeU = info.addressModeV = info.addressModeW = mode;
    return gpu.make(vkCreateSampler, vkDestroySampler, info);
  };
  VkSampler fixed = sampler(VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT);
  auto for_reading = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  VkDescriptorImageInfo pattern = image(VK_FORMAT_R32_SFLOAT, 4, VK_IMAGE_USAGE_SAMPLED_BIT, for_reading, sampler(VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_REPEAT));
  VkDescriptorImageInfo mask = image(VK_FORMAT_B8G8R8A8_UNORM, 2, VK_IMAGE_USAGE_SAMPLED_BIT, for_reading, VK_NULL_HANDLE);
  VkDescriptorImageInfo canvas = image(VK_FORMAT_R32G32B32A32_SFLOAT, 4, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT, VK_IMAGE_LAYOUT_GENERAL, VK_NULL_HANDLE);
  VkBufferViewCreateInfo row{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, texels.handle, VK_FORMAT_R32G32_SFLOAT, 64, VK_WHOLE_SIZE};
  VkBufferView weights = gpu.make(vkCreateBufferView, vkDestroyBufferView, row);
  std::vector<Binding> bindings{{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}, {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}, {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
                                {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE}, {VK_DESCRIPTOR_TYPE_SAMPLER, 1, 0, &fixed}};
  Kernel kernel = gpu.kernel("paint", bindings);
  VkDescriptorSet set = gpu.set(kernel);
  const VkDescriptorImageInfo *infos[] = {&pattern, &canvas, nullptr, &mask};
  for (uint32_t binding = 0; binding < 4; binding++) {
    auto one = write(set, binding, bindings[binding].type, nullptr);
    one.pImageInfo = infos[binding], one.pTexelBufferView = &weights;
    vkUpdateDescriptorSets(gpu.device, 1, &one, 0, nullptr);
  }
  gpu.run(gpu.record([&](auto commands) {
    auto part = region(4);
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
    Gpu::barrier(commands);
    vkCmdCopyImageToBuffer(commands, last, VK_IMAGE_LAYOUT_GENERAL, result.handle, 1, &part);
  }));
  show(result.values, 32);
}

// Of the array's 100 descriptors three are written, and the buffer of one is destroyed before the dispatch runs.
void arrays() {
  Gpu gpu;
  Buffer near = gpu.buffer(4, 1), far = gpu.buffer(4, 20), dst = gpu.buffer(4, 0), gone = gpu.buffer(4, 0, nullptr, 0, false);
  auto loose = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
  Kernel kernel = gpu.kernel("gather", {{STORAGE, 100, VkDescriptorBindingFlags(loose)}, {STORAGE}}, LATE);
  VkDescriptorSet set = gpu.set(kernel);
  uint32_t last = 90;
  VkDescriptorBufferInfo ranges[] = {{near.handle, 0, 16}, {gone.handle, 0, 16}, {far.handle, 0, 16}, {dst.handle, 0, 16}};
  VkWriteDescriptorSet writes[] = {write(set, 0, STORAGE, ranges, 2, 1), write(set, 0, STORAGE, ranges + 2, 1, last), write(set, 1, STORAGE, ranges + 3)};
  vkUpdateDescriptorSets(gpu.device, 3, writes, 0, nullptr);
  VkCommandBuffer recorded = gpu.record([&](auto commands) {
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands, kernel.layout, STAGE, 0, 4, &last);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  vkDestroyBuffer(gpu.device, gone.handle, nullptr);
  vkFreeMemory(gpu.device, gone.memory, nullptr);
  gpu.run(recorded);
  show(dst.values, 4);
}

void addresses() {
  Gpu gpu;
  Buffer table = gpu.buffer(4, 0), from = gpu.buffer(16, 1), to = gpu.buffer(4, 0);
  VkDeviceAddress rows[] = {gpu.address(from) + 20, gpu.address(to)}, start = gpu.address(table);
  std::memcpy(table.values, rows, sizeof rows);
  Kernel kernel = gpu.kernel("follow", {});
  gpu.run(gpu.record([&](auto commands) {
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    vkCmdPushConstants(commands, kernel.layout, STAGE, 0, 8, &start);
    vkCmdDispatch(commands, 1, 1, 1);
  }));
  show(to.values, 4);
}

void draw_and_base() {
  Scale s;
  s.prepare();
  VkPipelineShaderStageCreateInfo stage = s.gpu.stage("point_vert", VK_SHADER_STAGE_VERTEX_BIT);
  INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, input);
  INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, assembly);
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, raster);
  raster.rasterizerDiscardEnable = true, raster.lineWidth = 1;
  INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, info);
  info.stageCount = 1, info.pStages = &stage, info.layout = s.kernel.layout;
  info.pVertexInputState = &input, info.pInputAssemblyState = &assembly, info.pRasterizationState = &raster;
  VkPipeline pipeline;
  must(vkCreateGraphicsPipelines(s.gpu.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  s.run([&](auto commands) {
    s.bind(commands);
    INFO(VkRenderingInfo, RENDERING_INFO, rendering);
    rendering.renderArea.extent = {1, 1}, rendering.layerCount = 1;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBeginRendering(commands, &rendering);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    vkCmdDispatchBase(commands, 1, 0, 0, 1, 1, 1);
    Gpu::barrier(commands);
    vkCmdDispatchBase(commands, 0, 0, 0, 2, 1, 1);
  });
  vkDestroyPipeline(s.gpu.device, pipeline, nullptr);
}

const std::map<std::string, std::function<void()>> WAYS = {
    {"plain", plain},
    {"dynamic-offsets", [] {
       Scale s;
       Buffer whole = s.gpu.buffer(256, -54);
       s.settings = s.new_settings(0.5, 64);
       s.dst.values = whole.values + 192;
       for (int i = 0; i < 8; i++) s.dst.values[i] = i - 8;
       s.bindings = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC}};
       s.ranges[0] = {whole.handle, 0, 32}, s.ranges[1] = {whole.handle, 256, 32}, s.ranges[2].buffer = s.settings.handle;
       s.prepare();
       s.run([&](auto commands) { s.bind(commands, {256, 512, 256}), vkCmdDispatch(commands, 2, 1, 1); });
     }},
    {"template", [] {
       Scale s;
       s.prepare();
       s.set = s.gpu.set(s.kernel);
       vkUpdateDescriptorSetWithTemplate(s.gpu.device, s.set, s.update_template(VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET), s.ranges);
       s.run();
     }},
    {"copied-descriptors", [] {
       Scale s;
       s.prepare();
       VkDescriptorSet from = s.set;
       s.set = s.gpu.set(s.kernel);
       VkCopyDescriptorSet copies[] = {{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, from, 0, 0, s.set, 0, 0, 2},
                                       {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, from, 2, 0, s.set, 2, 0, 1}};
       vkUpdateDescriptorSets(s.gpu.device, 0, nullptr, 2, copies);
       s.run();
     }},
    {"push-descriptors", [] {
       Scale s;
       s.prepare(PUSHED);
       s.run([&](auto commands) {
         for (auto &one : s.writes(VK_NULL_HANDLE)) vkCmdPushDescriptorSet(commands, COMPUTE, s.kernel.layout, 0, 1, &one);
         s.dispatch(commands);
       });
     }},
    {"push-template", [] {
       Scale s;
       s.prepare(PUSHED);
       auto update = s.update_template(VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS);
       s.run([&](auto commands) { vkCmdPushDescriptorSetWithTemplate(commands, update, s.kernel.layout, 0, s.ranges), s.dispatch(commands); });
     }},
    {"newer-calls", [] {
       Scale s;
       s.bindings[2] = {VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 16};
       s.kernel = s.gpu.kernel("scale", s.bindings, 0, nullptr, true);
       s.set = s.gpu.set(s.kernel);
       auto writes = s.writes(s.set);
       VkWriteDescriptorSetInlineUniformBlock block{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr, 16, s.settings.values};
       writes[1].pNext = &block, writes[1].descriptorCount = 16;
       vkUpdateDescriptorSets(s.gpu.device, 2, writes.data(), 0, nullptr);
       INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, one);
       one.commandBuffer = s.gpu.record([&](auto commands) {
         VkBindDescriptorSetsInfo sets{VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO, nullptr, STAGE, s.kernel.layout, 0, 1, &s.set, 0, nullptr};
         VkPushConstantsInfo push{VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO, nullptr, s.kernel.layout, STAGE, 0, 4, &s.count};
         vkCmdBindPipeline(commands, COMPUTE, s.kernel.pipeline);
         vkCmdBindDescriptorSets2(commands, &sets);
         vkCmdPushConstants2(commands, &push);
         vkCmdDispatch(commands, 2, 1, 1);
       });
       INFO(VkSubmitInfo2, SUBMIT_INFO_2, batch);
       batch.commandBufferInfoCount = 1, batch.pCommandBufferInfos = &one;
       must(vkQueueSubmit2(s.gpu.queue, 1, &batch, VK_NULL_HANDLE));
       must(vkQueueWaitIdle(s.gpu.queue));
       show(s.dst.values);
     }},
    {"indirect", [] {
       Scale s;
       Buffer groups = s.gpu.buffer(8, 0);
       s.prepare();
       VkCommandBuffer recorded = s.gpu.record([&](auto commands) { s.bind(commands), vkCmdDispatchIndirect(commands, groups.handle, 8); });
       uint32_t counts[] = {2, 1, 1};
       std::memcpy(groups.values + 2, counts, sizeof counts);
       s.gpu.run(recorded);
       show(s.dst.values);
     }},
    {"secondary", [] {
       Scale s;
       s.prepare();
       VkCommandBuffer inner = s.gpu.record([&](auto commands) { s.dispatch(commands); }, 0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
       s.run([&](auto commands) { vkCmdExecuteCommands(commands, 1, &inner); });
     }},
    {"filled-by-the-device", [] {
       Scale s;
       s.gpu.extra_usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
       Buffer own = s.gpu.buffer(8, 99);
       s.ranges[0].buffer = own.handle;
       s.prepare();
       s.run([&](auto commands) {
         vkCmdUpdateBuffer(commands, own.handle, 0, 32, s.src.values);
         Gpu::barrier(commands);
         s.dispatch(commands);
         Gpu::barrier(commands);
         vkCmdFillBuffer(commands, own.handle, 0, 32, 0);
       });
     }},
    {"waits-for-the-host", [] {
       Scale s;
       s.prepare();
       VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr, VK_SEMAPHORE_TYPE_TIMELINE, 0};
       VkSemaphore gate = s.gpu.make(vkCreateSemaphore, vkDestroySemaphore, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0});
       uint64_t one = 1;
       VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
       VkCommandBuffer recorded = s.record();
       VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &one, 0, nullptr};
       VkSubmitInfo batch{VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &gate, &all, 1, &recorded, 0, nullptr};
       s.src.values[0] = 99;
       must(vkQueueSubmit(s.gpu.queue, 1, &batch, VK_NULL_HANDLE));
       s.src.values[0] = 10;
       VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, 1};
       must(vkSignalSemaphore(s.gpu.device, &signal));
       must(vkDeviceWaitIdle(s.gpu.device));
       show(s.dst.values);
     }},
    {"crash", [] {
       Scale s;
       s.prepare();
       s.run();
       raise(SIGKILL);
     }},
    // The second submission reads past `src`.
    {"reused", [] {
       Scale s(true);
       VkPipelineRobustnessCreateInfo own{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, nullptr, VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED, {}, {}, {}};
       s.ranges[0] = {s.gpu.buffer(64, 10).handle, 0, 32};
       s.prepare(0, &own);
       VkCommandBuffer recorded = s.record();
       for (uint32_t shift : {0, 2, 0, 0, 0, 0}) ((uint32_t *)s.settings.values)[3] = shift, s.gpu.run(recorded);
       show(s.dst.values);
     }},
    {"simultaneous", [] {
       Scale s;
       s.prepare();
       VkCommandBuffer recorded = s.record(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
       for (int i = 0; i < 3; i++) s.gpu.submit(recorded);
       must(vkQueueWaitIdle(s.gpu.queue));
       show(s.dst.values);
     }},
    {"update-after-bind", [] {
       Scale s;
       s.bindings[0].flags = s.bindings[1].flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
       s.ranges[0].buffer = s.gpu.buffer(64, 99).handle;
       s.prepare(LATE);
       VkCommandBuffer recorded = s.record();
       s.ranges[0].buffer = s.src.handle;
       vkUpdateDescriptorSets(s.gpu.device, 1, s.writes(s.set).data(), 0, nullptr);
       s.gpu.run(recorded);
       show(s.dst.values);
     }},
    {"threads", [] {
       Scale s;
       s.prepare();
       std::mutex of_queues;
       std::vector<std::thread> threads;
       std::vector<Buffer> outputs;
       std::vector<std::pair<VkCommandPool, VkDescriptorSet>> own;
       for (int i = 0; i < 4; i++) {
         outputs.push_back(s.gpu.buffer(8, -8));
         own.push_back({s.gpu.new_pool(), s.gpu.set(s.kernel)});
         s.ranges[1].buffer = outputs[i].handle;
         vkUpdateDescriptorSets(s.gpu.device, 2, s.writes(own[i].second).data(), 0, nullptr);
       }
       for (int i = 0; i < 4; i++) threads.emplace_back([&, i] {
         VkCommandBuffer recorded = s.gpu.record([&](auto commands) {
           s.bind(commands);
           vkCmdBindDescriptorSets(commands, COMPUTE, s.kernel.layout, 0, 1, &own[i].second, 0, nullptr);
           vkCmdDispatch(commands, 2, 1, 1);
         }, 0, VK_COMMAND_BUFFER_LEVEL_PRIMARY, own[i].first);
         std::lock_guard lock(of_queues);
         s.gpu.submit(recorded, s.gpu.queue_number(i));
       });
       for (auto &thread : threads) thread.join();
       must(vkDeviceWaitIdle(s.gpu.device));
       show(outputs[3].values);
     }},
    {"devices-and-processes", [] {
       if (fork() == 0) addresses(), std::exit(0);
       wait(nullptr);
       Scale first;
       first.prepare();
       images();
       first.run();
     }},
    {"many", [] {
       Scale s;
       s.prepare();
       for (s.count = 8; s.count > 0; s.count--) s.gpu.run(s.record());
       s.gpu.run(s.gpu.record([&](auto commands) {
         for (s.count = 0; s.count < 2000; s.count++) s.dispatch(commands), Gpu::barrier(commands);
       }));
     }},
    {"large", [] {
       Scale s;
       s.ranges[0].buffer = s.gpu.buffer(1 << 20, 10).handle;
       s.prepare();
       s.run();
     }},
    {"late-overrun", [] {
       Scale s;
       s.prepare();
       s.run();
       s.ranges[0] = {s.gpu.buffer(2048, 10).handle, 0, 4096};
       ((uint32_t *)s.settings.values)[3] = 1020;
       vkUpdateDescriptorSets(s.gpu.device, 2, s.writes(s.set).data(), 0, nullptr);
       s.gpu.run(s.record());
     }},
    {"hang", [] {
       Scale s;
       s.prepare();
       s.run();
       pause();
     }},
    {"overrun", [] { overrun(false); }},
    {"robust-device", [] { overrun(true); }},
    {"robust-pipeline", [] {
       VkPipelineRobustnessCreateInfo own{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, nullptr, VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS, {}, {}, {}};
       overrun(false, &own);
     }},
    {"in-place", [] { in_place(0); }},
    {"in-place-race", [] { in_place(1); }},
    {"images", images},
    {"arrays", arrays},
    {"addresses", addresses},
    {"draws", draw_and_base},
};

int main(int, char **arguments) { WAYS.at(arguments[1])(); }
