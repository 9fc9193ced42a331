//! The registry of plain symbols, a user's template in CMake, and one source for devices that lack variants.

use crate::project::{Project, SPVKILN, checkout, shader, shader_with};

#[test]
fn cmake_links_plain_symbols_and_the_source_of_a_template() {
    let lists = "cmake_minimum_required(VERSION 3.21)\nproject(p C CXX)\nfind_package(spvkiln REQUIRED)\n\
                 spvkiln_add_library(s SOURCES shaders REGISTRY symbols REGISTRY_TEMPLATES count.c.tera)\n\
                 add_executable(user user.cpp)\ntarget_link_libraries(user s)\n";
    let user = "#include <cstdio>\n#include \"s_symbols.h\"\nextern \"C\" int count;\n\
                int main() { fwrite(b_data, 1, b_len, stdout); return count != 2 || (uintptr_t)a_data % 4; }\n";
    let project = Project::with(&[
        ("CMakeLists.txt", lists),
        ("user.cpp", user),
        ("count.c.tera", "int count = {{ variants | length }};\n"),
        ("shaders/a.comp", &shader("t_out[0] = 1;")),
        ("shaders/b.comp", &shader("t_out[0] = 2;")),
    ]);
    let package = checkout("cmake");
    project
        .shell(&format!(
            "cmake -B b -GNinja -Dspvkiln_DIR={package:?} -DSPVKILN_EXECUTABLE={SPVKILN:?} && cmake --build b && b/user >module"
        ))
        .succeeds();
    assert_eq!(
        project.bytes("module"),
        project.bytes("b/s.spvkiln/spv/b.spv")
    );
}

#[test]
fn two_variants_cannot_have_one_symbol() {
    let project = Project::with(&[("a-b.comp", &shader("")), ("a_b.comp", &shader(""))]);
    project
        .spvkiln("build . -o out --registry symbols")
        .fails_with(&["both have the symbol `a_b_data`"]);
}

#[test]
fn one_source_compiles_whichever_variants_a_profile_leaves_out() {
    let push = "layout(push_constant) uniform Push { int steps; };\n";
    let user = "#include \"out/shaders.hpp\"\nusing namespace shaders;\n\
                static_assert(scale(DType::Float).has_value() && sizeof(layouts::wide::PushConstants) == 4);\n\
                static_assert(scale(DType::Double).has_value() == DOUBLES && wide().has_value() == DOUBLES);\n";
    let project = Project::with(&[
        (
            "s/scale.glsl",
            &shader("t_out[0] = float(${dtype}(t_out[1]) / 3);"),
        ),
        (
            "s/scale.yaml",
            "scale: {generate_variant_forall: {dtype: [float, double]}}",
        ),
        (
            "s/wide.comp",
            &shader_with(push, "t_out[0] = float(double(t_out[1]) / steps);"),
        ),
        ("user.cpp", user),
    ]);
    for (flags, has_doubles) in [
        ("", true),
        ("--profile vulkan1.1 --leave-out-misfits", false),
    ] {
        project
            .spvkiln(&format!(
                "build s -o out --registry cpp --registry rust {flags}"
            ))
            .succeeds();
        project.shell(&format!("g++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only -DDOUBLES={has_doubles} user.cpp")).succeeds();
        project
            .shell(
                "rustc --edition 2021 --crate-type lib --emit metadata -D warnings out/shaders.rs",
            )
            .succeeds();
    }
}
