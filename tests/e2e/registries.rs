//! Generated C, C++ and Rust, compiled with warnings as errors and run.

use std::path::{Path, PathBuf};

use crate::project::{Project, SPVKILN, shader, shader_with};

const STORAGES: [&str; 3] = ["array", "embed", "compressed"];
const WARNINGS: &str = "-Wall -Wextra -Wshadow -Wconversion -pedantic -Werror";

/// A small matrix with a hole and two equal modules, beside names and texts that could break generated code.
fn sources() -> Project {
    let declarations = "layout(constant_id = 3) const float gain = 1.5;\nlayout(push_constant) uniform P { int count; };\n\
        #extension GL_EXT_shader_explicit_arithmetic_types : require\n/*\n * TILE_SIZE = (2, 4, 1)\n * REGISTER_FOR = ${OPS if NAME == 'scale_float_buffer' else None}\n */\n";
    let variants = r#"
scale:
  parameter_names_with_default_values: {OPS: null}
  generate_variant_forall:
    DTYPE: [{VALUE: float}, {VALUE: half}]
    STORAGE: [{VALUE: buffer}, {VALUE: texture3d}]
  skip_if: (DTYPE, STORAGE) == ("half", "texture3d")
  shader_variants:
    - NAME: scale
      OPS: "('scale', ['catchall', 'adreno'])"
class:
  generate_variant_forall:
    Self: [{VALUE: '*/ "x" ??/ \', SUFFIX: ''}, {VALUE: -1, SUFFIX: m}, {VALUE: '-1', SUFFIX: s}, {VALUE: null}, {VALUE: self}]
  shader_variants: [{NAME: 'a"b??='}, {NAME: 2d}, {NAME: a-b}, {NAME: a_b}, {NAME: fn}, {NAME: int}, {NAME: EOF}, {NAME: é}, {NAME: '{{x}}'}]
"#;
    let odd = shader_with(
        "$if NAME == '2d':\n  // REGISTER_FOR = ('o\"p*/', ['k\\\\\\\\y'])\n// WEIGHT_STORAGE = \"*/${'x' * 5000}\n",
        "",
    );
    Project::with(&[
        (
            "src/scale.glsl",
            &shader_with(
                declarations,
                "t_out[count] = float(${buffer_scalar_type(DTYPE)}(gain) * ${buffer_scalar_type(DTYPE)}(t_out[1]));",
            ),
        ),
        ("src/class.glsl", &odd),
        ("src/get.glsl", &shader("t_out[0] = -1.0;")),
        ("src/v.yaml", variants),
    ])
}

/// What each test program prints: every name and module, in order.
fn assert_dump(project: &Project) {
    let manifest = project.json("out/manifest.json");
    let entry = |variant: &serde_json::Value| {
        [
            variant["name"].as_str().unwrap().into(),
            project.bytes(&format!("out/{}", variant["path"].as_str().unwrap())),
        ]
        .concat()
    };
    let expected: Vec<u8> = manifest["variants"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(entry)
        .collect();
    assert!(
        project.bytes("dump") == expected && manifest["variants"].as_array().unwrap().len() == 49
    );
}

const C_PROGRAM: &str = r#"
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include "shaders.h"
#include "other.h"
static void *first_use(void *unused) {
  size_t i;
  for (i = 0; i < shaders_count(); i++) assert(shaders_at(i)->code[0] == 0x07230203);
  return unused;
}
int main(void) {
  pthread_t threads[4];
  const spvkiln_shader *s;
  size_t i;
  for (i = 0; i < 4; i++) pthread_create(&threads[i], NULL, first_use, NULL);
  for (i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  for (i = 0; (s = shaders_at(i)) != NULL; i++) {
    assert(shaders_find(s->name) == s);
    fputs(s->name, stdout);
    fwrite(s->code, 1, s->size, stdout);
  }
  assert(!shaders_find("scale") && !shaders_find("") && !shaders_find(NULL) && !shaders_find_registered("scale", "mali"));
  s = shaders_find("scale_half_buffer");
  assert(s->binding_count == 1 && s->bindings[0].type == 7 && !strcmp(s->bindings[0].name, "t_out") && s->stage == 0x20);
  assert(s->push_constant_size == 4 && s->tile_size[1] == 4 && s->local_size[0] == 4 && !strcmp(s->entry_point, "main"));
  assert(s->spec_constant_count == 1 && s->spec_constants[0].id == 3 && s->spec_constants[0].default_bits == 0x3fc00000);
  assert(s->feature_count == 1 && !strcmp(s->features[0], "shaderFloat16"));
  assert(shaders_find("scale_float_buffer")->code == shaders_find("scale_float_texture3d")->code);
  assert(shaders_find_registered("scale", "adreno") == shaders_find("scale_float_buffer"));
  s = shaders_find_registered("o\"p*/", "k\\y");
  assert(strlen(s->weight_storage) == 5003 && !strncmp(s->weight_storage, "\"*/x", 4));
  assert(other_count() == 1 && other_find("get") != shaders_find("get") && strcmp(other_digest(), shaders_digest()));
  return 0;
}
"#;

#[test]
fn c_registries_read_back_every_module_and_link_together() {
    let project = sources();
    project.write("main.c", C_PROGRAM);
    for storage in STORAGES {
        project
            .spvkiln(&format!(
                "build src -o out --registry c --storage {storage}"
            ))
            .succeeds();
        project
            .spvkiln(&format!(
                "build src/get.glsl -o two --registry c --name other --storage {storage}"
            ))
            .succeeds();
        let libraries = if storage == "compressed" {
            "-lzstd -pthread"
        } else {
            "-pthread"
        };
        for compiler in ["gcc", "clang"] {
            let flags = format!("-std=c99 -O1 {WARNINGS}");
            project.shell(&format!("(cd out && {compiler} {flags} -fsyntax-only shaders*.c && {compiler} {flags} -c shaders.c -o /dev/null)")).succeeds();
            project.shell(&format!("{compiler} {flags} -Iout -Itwo main.c out/shaders*.c two/other*.c {libraries} -o main && ./main > dump")).succeeds();
            assert_dump(&project);
        }
        let root = project.path("");
        assert!(project.files("out").values().all(|bytes| {
            !String::from_utf8_lossy(bytes).contains(root.to_str().unwrap().trim_end_matches('/'))
        }));
    }
}

const CPP_PROGRAM: &str = r#"
#include <cassert>
#include <cstdio>
#include "shaders.hpp"
using namespace shaders;
static_assert(scale(DType::Half, Storage::Buffer) == Variant::scale_half_buffer);
static_assert(scale(DType::Float, Storage::Texture3d) == Variant::scale_float_texture3d);
static_assert(!scale(DType::Half, Storage::Texture3d));
static_assert(class_(ClassFamily::V2d, Self::None) == Variant::v2d_None);
static_assert(get_() == Variant::get && Variant::int_ != Variant::EOF_);
int main() {
  for (std::uint32_t i = 0; i < shaders_count(); i++) {
    const spvkiln_shader &shader = get(Variant(i));
    assert(find(shader.name) == &shader);
    std::fputs(shader.name, stdout);
    std::fwrite(shader.code, 1, shader.size, stdout);
  }
  assert(find_registered("scale", "catchall") == &get(Variant::scale_float_buffer) && !find("none"));
}
"#;

#[test]
fn cpp_registries_are_typed_and_a_misspelt_variant_does_not_compile() {
    let project = sources();
    project.write("main.cpp", CPP_PROGRAM);
    for storage in STORAGES {
        project
            .spvkiln(&format!(
                "build src -o out --registry cpp --storage {storage}"
            ))
            .succeeds();
        for compiler in ["g++", "clang++"] {
            project.shell(&format!("{compiler} -std=c++17 {WARNINGS} -Iout -x c++ main.cpp out/shaders*.c -lzstd -pthread -o main && ./main > dump")).succeeds();
            assert_dump(&project);
        }
    }
    project.write(
        "main.cpp",
        CPP_PROGRAM.replace("Variant::scale_half_buffer", "Variant::scale_hlaf_buffer"),
    );
    project
        .shell("g++ -std=c++17 -Iout -fsyntax-only main.cpp")
        .fails_with(&["scale_hlaf_buffer", "not a member"]);
}

const RUST_PROGRAM: &str = r#"
#[path = "out/shaders.rs"]
mod shaders;
use shaders::*;
use std::io::Write;
fn main() {
    assert_eq!(scale(DType::Half, Storage::Buffer), Some(Variant::scale_half_buffer));
    assert_eq!(scale(DType::Half, Storage::Texture3d), None);
    assert_eq!(class(ClassFamily::Fn, Self_::None), Some(Variant::fn_None));
    assert_eq!(find_registered("o\"p*/", "k\\y").unwrap().shader().weight_storage.unwrap().len(), 5003);
    let shader = Variant::scale_half_buffer.shader();
    assert_eq!((shader.features, shader.tile_size, shader.bindings[0].descriptor_type), (&["shaderFloat16"][..], Some([2, 4, 1]), 7));
    for variant in ALL {
        assert_eq!((find(variant.shader().name), variant.code().as_ptr() as usize % 4), (Some(variant), 0));
        let bytes = variant.code().iter().flat_map(|word| word.to_le_bytes());
        std::io::stdout().write_all(&variant.shader().name.bytes().chain(bytes).collect::<Vec<u8>>()).unwrap();
    }
}
"#;

/// The zstd crate that was built for the compiler.
fn zstd_flags() -> String {
    let folder = Path::new(SPVKILN).with_file_name("deps");
    let files = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_zstd = |path: &PathBuf| {
        path.file_name()
            .unwrap()
            .to_str()
            .is_some_and(|name| name.starts_with("libzstd-") && name.ends_with(".rlib"))
    };
    let library = files
        .filter(is_zstd)
        .max_by_key(|path| path.metadata().unwrap().modified().unwrap())
        .expect("zstd is built");
    format!(
        "--extern zstd='{}' -L dependency='{}'",
        library.display(),
        folder.display()
    )
}

#[test]
fn rust_registries_are_typed_and_a_misspelt_variant_does_not_compile() {
    let project = sources();
    project.write("main.rs", RUST_PROGRAM);
    project.write(
        "bare.rs",
        "#![no_std]\npub mod shaders { include!(\"out/shaders.rs\"); }\n",
    );
    for storage in STORAGES {
        project
            .spvkiln(&format!(
                "build src -o out --registry rust --storage {storage}"
            ))
            .succeeds();
        let zstd = if storage == "compressed" {
            zstd_flags()
        } else {
            String::new()
        };
        project
            .shell(&format!(
                "rustc --edition 2024 -D warnings {zstd} main.rs && ./main > dump"
            ))
            .succeeds();
        assert_dump(&project);
        if storage != "compressed" {
            project
                .shell("rustc --edition 2018 -D warnings --crate-type lib --emit metadata bare.rs")
                .succeeds();
        }
    }
    project.write(
        "main.rs",
        RUST_PROGRAM.replace("Variant::fn_None", "Variant::fn_Nnoe"),
    );
    project
        .shell(&format!(
            "rustc --edition 2024 --emit metadata {} main.rs",
            zstd_flags()
        ))
        .fails_with(&["fn_Nnoe", "E0599"]);
}

#[test]
fn large_arrays_are_split_and_an_embedded_change_shows_in_the_source() {
    let project = Project::new();
    project.copy("examples/kernels", "src");
    project
        .spvkiln("build src -o out -O none -g --registry c")
        .succeeds();
    assert!(project.path("out/shaders_data_1.c").exists());
    project
        .spvkiln("registry out -o generated --registry c --data-files 7")
        .succeeds();
    assert_eq!(
        project
            .files("generated")
            .keys()
            .filter(|name| name.contains("_data_"))
            .count(),
        7
    );

    let source_for = |value: &str| {
        project.write("one/t.glsl", shader(&format!("t_out[0] = {value};")));
        project
            .spvkiln("build one -o small --registry c --registry rust --storage embed")
            .succeeds();
        ["small/shaders.c", "small/shaders.rs"].map(|path| project.read(path))
    };
    let (before, after) = (source_for("1.0"), source_for("2.0"));
    assert!(before[0] != after[0] && before[1] != after[1]);
}

#[test]
fn a_missing_required_name_fails_with_the_nearest() {
    let project = sources();
    project.write("names.txt", "\u{feff}# The runtime's.\r\nscale_half_buffer # fine\r\n\r\nscale_hlaf_buffer\r\nscale_int8_texture2d\r\n");
    project
        .spvkiln("build src -o out --require names.txt")
        .fails_with(&[
            "names.txt:4",
            "nearest names: scale_half_buffer",
            "names.txt:5",
        ]);
    project
        .spvkiln("gen-vulkan-spv --host pytorch -i src -o out --require names.txt")
        .fails_with(&["names.txt:4"]);
    project.write("names.txt", "scale_half_buffer\n");
    project
        .spvkiln("build src -o out --require names.txt")
        .succeeds();
}

#[test]
fn a_users_template_renders_their_own_format() {
    let project = sources();
    let template = "{{ name }} {{ manifest.format }}\n{% for v in variants %}{% if v.template == 'scale' %}{{ v.name | json }} {{ v.parameters.DTYPE }} {{ v.module }}\n{% endif %}{% endfor %}";
    project.write("list.html.tera", template);
    project
        .spvkiln("build src -o out --registry-template list.html.tera")
        .succeeds();
    assert_eq!(
        project.read("out/list.html"),
        "shaders 1\n\"scale_float_buffer\" float 2\n\"scale_float_texture3d\" float 2\n\"scale_half_buffer\" half 3\n\n"
    );
    project.write("list.html.tera", "\n{{ varaints }}");
    project
        .spvkiln("build src -o out --registry-template list.html.tera")
        .fails_with(&["list.html.tera:2", "varaints"]);
    project.write("manifest.json.tera", "");
    project
        .spvkiln("build src -o out --registry-template manifest.json.tera")
        .fails_with(&["two outputs"]);
}

#[test]
fn registries_of_several_builds_share_a_folder_and_refuse_a_name_used_twice() {
    let project = Project::with(&[("a/a.glsl", &shader("")), ("b/b.glsl", &shader(""))]);
    [
        "build a -o out-a",
        "build b -o out-b",
        "registry out-a -o lib --registry c --name a",
        "registry out-a out-b -o lib --registry c --name both",
    ]
    .iter()
    .for_each(|line| drop(project.spvkiln(line).succeeds()));
    assert!(
        project.path("lib/a.h").exists()
            && project
                .read("lib/both.c")
                .contains("both_count(void) { return 2; }")
    );
    project
        .spvkiln("registry out-a out-a -o lib --registry c")
        .succeeds();
    project.spvkiln("build a -o other -O none").succeeds();
    project
        .spvkiln("registry out-a other -o lib --registry c")
        .fails_with(&["two variants are named `a`"]);
}

#[test]
fn an_embedded_registry_assembles_whatever_its_path_holds() {
    let main =
        "#include \"shaders.h\"\nint main(void) { return shaders_at(0)->code[0] != 0x07230203; }\n";
    let project = Project::with(&[("t.glsl", &shader("")), ("main.c", main)]);
    for folder in ["a\"b", "back\\next", "é ;#,$@"] {
        project
            .shell(&format!(
                "spvkiln build t.glsl -o '{folder}' --registry c --storage embed"
            ))
            .succeeds();
        for compiler in ["gcc", "clang"] {
            project
                .shell(&format!(
                    "{compiler} {WARNINGS} -I'{folder}' main.c '{folder}'/shaders*.c -o main; ./main"
                ))
                .succeeds();
        }
    }
}
