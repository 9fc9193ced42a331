#include <cstdio>

#include "shaders.hpp"

int main() {
  shaders::layouts::tile_i32::PushConstants push{};
  push.count = 4;
  push.gain = 3;
  shaders::layouts::sky::CameraBlock camera{};
  camera.view.columns[3][3] = 1;
  const spvkiln_program *sky = shaders_find_program("sky");
  std::printf("%u %u %u %u\n", unsigned(sizeof push), unsigned(sizeof camera), unsigned(shaders::layouts::tile::STEP_id),
              unsigned(sky->shader_count));
}
