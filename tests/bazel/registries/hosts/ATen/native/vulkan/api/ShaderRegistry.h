#include "runtime.h"

namespace at {
namespace native {
namespace vulkan = runtime;
}
}
