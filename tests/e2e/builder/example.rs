//! The kernels of examples/builder reach a registry through each entrance, and pass their cases.

use std::fs;
use std::path::{Path, PathBuf};

use crate::bazel::harness::{Bazel, Version};
use crate::pages::Page;
use crate::project::{Project, SPVKILN, assert_same_files, files_in, run};

const MAIN: &str = "#include <stdio.h>\n#include \"out/shaders.h\"\nint main(void) {\n  \
    const spvkiln_shader *sum = shaders_find(\"sum_i8\");\n  \
    printf(\"%d %s %s\", (int)shaders_count(), sum->bindings[1].name, sum->features[0]);\n}\n";

fn example(name: &str) -> PathBuf {
    let path = Path::new(SPVKILN).with_file_name("examples").join(name);
    assert!(
        path.exists(),
        "{} is missing: run cargo build --release --examples",
        path.display()
    );
    path
}

#[test]
fn the_manuals_commands_link_a_registry_and_pass_the_cases() {
    let project = Project::with(&[("main.c", MAIN)]);
    project.copy("examples/builder", "examples/builder");
    let script = Page::read("docs/guides/builder.md").first("sh").replace(
        "cargo run --release --example builder --",
        &format!("{:?}", example("builder")),
    );
    // Lavapipe has no 16x16 matrices.
    project
        .shell(&script)
        .succeeds()
        .says("14 checked by a case")
        .says("14 passed, 0 failed, 2 skipped");
    let targets = ["sum_i8", "matmul_cooperative_i8_8x8x8"]
        .map(|name| project.variant(name)["target_env"].clone());
    assert_eq!(targets, ["vulkan1.1", "vulkan1.3"]);
    let linked = project.shell("cc main.c out/shaders*.c && ./a.out");
    assert_eq!(
        linked.succeeds().stdout,
        "16 totals storageBuffer8BitAccess"
    );
}

#[test]
fn the_build_script_writes_a_rust_registry() {
    let main = "mod kernels { include!(\"kernels/kernels.rs\"); }\nfn main() { print!(\"{}\", kernels::ALL.len()); }";
    let project = Project::with(&[("main.rs", main)]);
    run(project
        .command(example("builder_script"))
        .env("OUT_DIR", project.path(""))
        .env("SPVKILN", SPVKILN))
    .succeeds();
    assert_eq!(
        project
            .shell("rustc --edition 2021 main.rs && ./main")
            .succeeds()
            .stdout,
        "16"
    );
}

#[test]
fn a_bazel_generator_gives_the_modules_that_the_command_line_gives() {
    let bazel = Bazel::example(Version::Seven);
    bazel.write(
        "generated/BUILD.bazel",
        Page::read("docs/guides/builder.md").first("starlark"),
    );
    fs::copy(example("builder"), bazel.path("generated/builder")).unwrap();
    bazel.run("build //generated:kernels").succeeds();
    let project = Project::new();
    run(project.command(example("builder")).arg(".")).succeeds();
    project
        .spvkiln("build matmul_tiled_f16.spv sum_f32.spv -o out")
        .succeeds();
    assert_same_files(
        &files_in(&bazel.path("bazel-bin/generated/kernels")),
        &project.files("out"),
    );
}
