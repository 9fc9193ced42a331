// As much of a host's Vulkan runtime as a registry needs in order to compile and record its names.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

enum VkDescriptorType { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_MAX_ENUM };

namespace runtime {
namespace api {

enum class StorageType { UNKNOWN };

struct ShaderInfo {
  template <typename... Rest>
  ShaderInfo(const char* name, const uint32_t*, uint32_t, std::vector<VkDescriptorType>, std::vector<uint32_t>, Rest...)
      : name(name) {}
  std::string name;
};

struct ShaderRegistry {
  void register_shader(const ShaderInfo& shader) { names.insert(shader.name); }
  std::multiset<std::string> names;
};

inline ShaderRegistry& shader_registry() {
  static ShaderRegistry registry;
  return registry;
}

struct ShaderRegisterInit {
  explicit ShaderRegisterInit(void (*registration)()) { registration(); }
};

}  // namespace api

namespace vkapi = api;

}  // namespace runtime
