//! The registries' types for the host. A host fills them by name, and the shader must read what it meant.

use crate::project::{Project, shader_with};

const STRICT: &str = "-Wall -Wextra -Wshadow -Wconversion -pedantic -Werror";

/// Copies awkward members of a uniform block to a row of floats.
const AWKWARD: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Light { vec3 colour; bool on; float weights[2]; };
layout(constant_id = 7) const int ROUNDS = 1;
layout(set = 1, binding = 2) uniform Scene {
  float type;
  vec3 eye;
  float16_t fog;
  mat3 turn;
  layout(row_major) mat2x3 shear;
  float grid[2][3];
  Light lights[2];
  bool register;
  double errno;
} scene;
layout(binding = 0) writeonly buffer Out { float seen[]; };
void main() {
  float row[] = {scene.type, scene.eye.z, float(scene.fog), scene.turn[2][1], scene.shear[1][2], scene.grid[1][2],
                 scene.lights[1].colour.y, float(scene.lights[1].on), scene.lights[1].weights[1], float(scene.register),
                 float(scene.errno)};
  for (int i = 0; i < row.length(); i++) seen[i] = row[i] * ROUNDS;
}
";

/// The same statements in C, C++ and Rust, but for the names that are keywords.
const FILL: &str = "s.TYPE = 1.0; s.eye[2] = 2.0; s.fog.float16_bits = 0x4200; s.turn.columns[2][1] = 4.0;
    s.shear.rows[2][1] = 5.0; s.grid[1][2].value = 6.0; s.lights[1].colour[1] = 7.0; s.lights[1].on = 1;
    s.lights[1].weights[1].value = 9.0; s.REGISTER = 1; s.ERRNO = 11.0;";

fn fill([type_, register, errno]: [&str; 3]) -> String {
    FILL.replace("TYPE", type_)
        .replace("REGISTER", register)
        .replace("ERRNO", errno)
}

#[test]
fn what_each_host_writes_by_name_is_what_the_shader_reads_on_lavapipe() {
    let project = Project::with(&[("s/k.comp", AWKWARD)]);
    // A second name for the block lets a case give it as plain words.
    project.edit(
        "s/k.comp",
        "void main",
        "layout(set = 1, binding = 2) uniform Raw { uvec4 words[32]; };\nvoid main",
    );
    let in_c = fill(["type", "register_", "errno_"]);
    let print = r#"for (i = 0; i < sizeof s; i += 4) { memcpy(&word, (char *)&s + i, 4); printf("%u,", word); }"#;
    let head = "#include <errno.h>\n#include <stdio.h>\n#include <string.h>\n";
    project.write("main.c", format!("{head}#include \"shaders.h\"\n\
        int main(void) {{ static shaders_k_scene_block s; unsigned word; size_t i; {in_c} {print}\n\
        return shaders_k_scene_set != 1 || shaders_k_scene_binding != 2 || shaders_k_ROUNDS_id != 7; }}\n"));
    project.write(
        "main.cpp",
        format!(
            "{head}#include \"shaders.hpp\"\nnamespace k = shaders::layouts::k;\n\
        static_assert(k::scene_set == 1 && k::scene_binding == 2 && k::ROUNDS_id == 7);\n\
        int main() {{ k::SceneBlock s{{}}; unsigned word; size_t i; {in_c} {print} }}\n"
        ),
    );
    project.write("main.rs", format!("mod shaders {{ include!(\"out/shaders.rs\"); }}\nuse shaders::layouts::k;\n\
        fn main() {{ let mut s = k::SceneBlock::default(); {}\n\
        assert_eq!((k::SCENE_SET, k::SCENE_BINDING, k::ROUNDS_ID), (1, 2, 7));\n\
        assert_eq!(k::SceneBlock::from_bytes(&s.to_bytes()), s);\n\
        s.to_bytes().chunks(4).for_each(|word| print!(\"{{}},\", u32::from_ne_bytes(word.try_into().unwrap()))); }}",
        fill(["type_", "register", "errno"])));
    project
        .spvkiln("build s -o out --registry cpp --registry rust")
        .succeeds();

    let words = project
        .shell("rustc --edition 2024 -D warnings main.rs; ./main")
        .succeeds()
        .stdout;
    for compile in [
        "gcc -std=c99 main.c",
        "clang -std=c11 main.c",
        "g++ -std=c++17 main.cpp",
        "clang++ -std=c++20 main.cpp",
    ] {
        assert_eq!(
            project
                .shell(&format!("{compile} {STRICT} -Iout -o host; ./host"))
                .succeeds()
                .stdout,
            words,
            "{compile}"
        );
    }
    project.write("k.test.yaml", format!(
        "- {{name: host, variants: k, inputs: {{words: [{words}]}}, expect: {{seen: [1, 2, 3, 4, 5, 6, 7, 1, 9, 1, 11]}}}}"));
    project
        .spvkiln("test out --cases k.test.yaml")
        .succeeds()
        .says("1 passed");
}

#[test]
fn a_host_that_lays_a_type_out_otherwise_does_not_compile() {
    let project = Project::with(&[
        ("s/k.comp", AWKWARD),
        ("main.c", "#define float double\n#include \"shaders.h\"\n"),
    ]);
    project.spvkiln("build s -o out --registry c").succeeds();
    project
        .shell("cc -Iout -c main.c")
        .fails_with(&["shaders_layout_is_right"]);
    project
        .shell("c++ -Iout -c main.c")
        .fails_with(&["the host lays this out otherwise than the shader"]);
    project
        .shell("cc -Iout -c main.c -DSPVKILN_NO_LAYOUTS")
        .succeeds();
}

#[test]
fn equal_layouts_share_a_type_and_a_template_has_only_what_its_variants_share() {
    let source = shader_with(
        "layout(push_constant) uniform P { int count; };\nlayout(binding = 1) buffer In { uint length; ${TYPE} items[]; } list;\n",
        "",
    );
    let project = Project::with(&[
        ("s/k.comp", &source),
        ("s/other.comp", &source.replace("${TYPE}", "vec3").replace("uniform P", "uniform Q")),
        ("s/k.yaml", "k: {generate_variant_forall: {TYPE: [float, vec3]}}"),
        ("main.cpp", "#include <type_traits>\n#include \"shaders.hpp\"\nusing namespace shaders::layouts;
            static_assert(std::is_same_v<k::PushConstants, other::PushConstants>);
            static_assert(std::is_same_v<k_vec3::ListElement, other::ListElement>);
            static_assert(std::is_same_v<k_float::ListElement, float> && sizeof(k_vec3::ListElement) == 16);
            static_assert(sizeof(k_float::ListBlock) == 4 && sizeof(k_vec3::ListBlock) == 16 && k::list_binding == 1);
            #ifdef ASK\nk::ListElement ambiguous;\n#endif\n"),
    ]);
    project
        .shell("spvkiln build s -o out --registry cpp; c++ -std=c++17 -Iout -c main.cpp")
        .succeeds();
    project
        .shell("c++ -std=c++17 -Iout -c main.cpp -DASK")
        .fails_with(&["ListElement"]);
}

#[test]
fn hostile_names_compile_and_leave_the_hosts_macros_and_the_older_identifiers_alone() {
    let members = "float Self; float self; float crate; float async; float new; float new_; float NULL; float uint8_t_; \
                   float padding_44; float near; float _Bool; vec4 linux; float to_bytes; float defined;";
    let source = shader_with(
        &format!("layout(push_constant) uniform P {{ {members} }};\n// ${{N}}\n"),
        "",
    );
    let names = [
        "layouts", "programs", "std", "super", "2d", "find", "layout",
    ];
    let project = Project::new();
    for name in names {
        project.write(&format!("s/{name}.comp"), &source);
        project.write(
            &format!("s/{name}.yaml"),
            format!("'{name}': {{generate_variant_forall: {{N: [1]}}}}"),
        );
    }
    project.write("main.cpp", "#define near 7\n#include \"shaders.hpp\"\n#include \"other.hpp\"\n\
        static_assert(near == 7 && shaders::layouts(shaders::N::V1) && sizeof(shaders::layouts_::std_::PushConstants) == 72);\n");
    project.write("main.rs", "mod shaders { include!(\"out/shaders.rs\"); }\n\
        fn main() { assert!(shaders::layouts(shaders::N::V1).is_some()); shaders::layouts::super_::PushConstants::default().to_bytes(); }");
    project.shell(&format!("spvkiln build s -o out --registry cpp --registry rust; spvkiln registry out -o more --registry cpp --name other
        c++ -std=gnu++17 {STRICT} -Iout -Imore -c main.cpp; cc -std=gnu99 {STRICT} -c out/shaders.c; rustc --edition 2021 -D warnings main.rs")).succeeds();
}
