//! The kernels of examples/builder go through `build` into a registry, and pass their cases.

#[path = "../../../examples/builder/kernels.rs"]
mod kernels;

use crate::project::{Project, run};

const MAIN: &str = "#include <stdio.h>\n#include \"out/shaders.h\"\nint main(void) {\n  \
    const spvkiln_shader *sum = shaders_find(\"sum_i8\");\n  \
    printf(\"%d %s %s\", (int)shaders_count(), sum->bindings[1].name, sum->features[0]);\n}\n";

#[test]
fn the_examples_kernels_link_into_a_registry_and_pass_their_cases() {
    let project = Project::with(&[("main.c", MAIN)]);
    project.copy("examples/builder", "cases");
    let mut build = "build -o out --registry c".to_owned();
    for (name, module) in kernels::all().unwrap() {
        project.write(&format!("{name}.spv"), module.to_bytes());
        build += &format!(" {name}.spv");
    }
    project.spvkiln(&build).succeeds();
    let targets =
        ["sum_i8", "matmul_cooperative_i8_8x8x8"].map(|name| project.variant(name)["target_env"].clone());
    assert_eq!(targets, ["vulkan1.1", "vulkan1.3"]);
    let linked = run(project.command("sh").args(["-c", "cc main.c out/shaders*.c && ./a.out"]));
    assert_eq!(linked.succeeds().stdout, "16 totals storageBuffer8BitAccess");
    // Lavapipe has no 16x16 matrices.
    let tested = project.spvkiln("test out --cases cases --validate").succeeds();
    tested.says("14 checked by a case").says("14 passed, 0 failed, 2 skipped");
}
