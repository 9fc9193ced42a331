//! `gen-vulkan-spv`, against stand-ins that have the shape of each host's shader registry.

use crate::project::{Project, SPVKILN, run, shader_with, tool};

fn sources() -> Project {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : require\nlayout(set = 0, binding = 1) uniform sampler3D unused;\n\
        /*\n * TILE_SIZE = (2, 2, 1)\n * WEIGHT_STORAGE = TEXTURE_2D\n * REGISTER_FOR = ('blur', ['catchall', 'adreno'])\n */\n";
    Project::with(&[(
        "glsl/blur_spv_fast.glsl",
        &shader_with(
            declarations,
            "t_out[0] = float(int64_t(t_out[1]) / 3); // ${FORMAT}",
        ),
    )])
}

/// A header that prints what is registered. `rest` is what the host's `ShaderInfo` takes after the layout.
fn stand_in(namespace: &str, info_namespace: &str, rest: &str, printed: &str) -> String {
    format!(
        r#"#include <vulkan/vulkan_core.h>
#include <array>
#include <iostream>
#include <string>
#include <vector>
namespace {namespace} {{
namespace api {{ enum class StorageType {{ BUFFER, TEXTURE_3D, TEXTURE_2D, UNKNOWN }}; enum class DispatchKey {{ CATCHALL, ADRENO }}; }}
namespace {info_namespace} {{ struct ShaderInfo {{
  explicit ShaderInfo(std::string name, const uint32_t* code, uint32_t size, std::vector<VkDescriptorType> layout, {rest}) {{
    std::cout << name << ' ' << std::hex << code[1] << std::dec << ' ' << size << " layout";
    for (auto type : layout) std::cout << ' ' << type;
    std::cout << " tile " << tile.at(0) << tile.at(2) << ' ' << {printed} << '\n';
  }}
}}; }}
namespace api {{
struct Registry {{
  void register_shader({info_namespace}::ShaderInfo&&) {{}}
  void register_op_dispatch(const std::string& op, DispatchKey key, const std::string& name) {{ std::cout << op << int(key) << ' ' << name << '\n'; }}
}};
inline Registry& shader_registry() {{ static Registry registry; return registry; }}
struct ShaderRegisterInit {{ ShaderRegisterInit(void (*function)()) {{ function(); }} }};
}}
}}
int main() {{}}
"#
    )
}

fn registered(project: &Project) -> String {
    let script = format!(
        "g++ -std=c++17 -Wall -Wextra -Werror -I. -isystem '{}' out/spv.cpp -o main && ./main",
        tool("vulkan/include").display()
    );
    let size = project.bytes("out/spv/blur_spv_fast.spv").len();
    run(project.command("sh").args(["-c", &script]))
        .succeeds()
        .stdout
        .replace(&format!(" {size} "), " SIZE ")
}

#[test]
fn executorchs_cmake_line_gives_its_registry() {
    let project = sources();
    let rest = "std::array<uint32_t, 3> tile, bool i16, bool s16, bool s8, bool dot, bool i64, bool f64, uint32_t subgroup";
    project.write(
        "executorch/backends/vulkan/runtime/api/ShaderRegistry.h",
        stand_in(
            "vkcompute",
            "vkapi",
            rest,
            "i16 << s16 << s8 << dot << i64 << f64 << subgroup",
        ),
    );
    let line = "gen-vulkan-spv --host executorch --glsl-path glsl --output-path out --glslc-path=/none --tmp-dir-path=out/shader_cache/ --env --optimize --nthreads -1";
    project.spvkiln(line).succeeds();
    assert_eq!(
        registered(&project),
        "blur_spv_fast 10300 SIZE layout 7 1 tile 21 0000100\nblur1 blur_spv_fast\nblur0 blur_spv_fast\n"
    );
    assert_eq!(
        project.variant("blur_spv_fast")["optimization"],
        "performance"
    );
    project.spvkiln(line).succeeds().says("(1 cached");
    project
        .spvkiln(&format!("{line} -f"))
        .succeeds()
        .says("(0 cached");
    project
        .spvkiln(&format!(
            "{line} --optimize_size --spv_debug --replace-u16vecn --auto-use-mediump --nthreads 1"
        ))
        .succeeds();
    let variant = project.variant("blur_spv_fast");
    assert_eq!(
        (
            &variant["optimization"],
            variant["options"].as_object().unwrap().len()
        ),
        (&"size".into(), 3)
    );
}

#[test]
fn pytorchs_cmake_line_gives_its_registry() {
    let project = sources();
    let rest = "const std::vector<uint32_t>& tile, StorageType first, StorageType second";
    project.write(
        "ATen/native/vulkan/api/ShaderRegistry.h",
        stand_in(
            "at::native::vulkan",
            "api",
            rest,
            "int(first) << int(second)",
        ),
    );
    let line = "gen-vulkan-spv --host pytorch --glsl-path glsl --output-path out --glslc-path=/none --tmp-dir-path=tmp --env PRECISION=mediump FLOAT_IMAGE_FORMAT=rgba32f";
    run(project.command(SPVKILN).args(line.split(' ')).arg("")).succeeds();
    assert_eq!(
        registered(&project),
        "blur_spv_fast 10000 SIZE layout 7 1 tile 21 23\nblur1 blur_spv_fast\nblur0 blur_spv_fast\n"
    );
    let variant = project.variant("blur_spv_fast");
    assert_eq!(
        [
            &variant["optimization"],
            &variant["options"]["env"]["PRECISION"]
        ],
        ["none", "mediump"]
    );
}

#[test]
fn what_a_host_cannot_take_is_refused() {
    let project = Project::with(&[
        (
            "gap/t.glsl",
            &shader_with("layout(binding = 2) buffer B { float b; };\n", ""),
        ),
        (
            "key/t.glsl",
            &shader_with("// REGISTER_FOR = ('a', ['x);y'])\n", ""),
        ),
    ]);
    project
        .spvkiln("gen-vulkan-spv --host executorch -i gap -o out")
        .fails_with(&["binds by position"]);
    project
        .spvkiln("gen-vulkan-spv --host executorch -i key -o out")
        .fails_with(&["cannot name a DispatchKey"]);
}
