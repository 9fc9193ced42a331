#include "runtime.h"

namespace vkcompute = runtime;
