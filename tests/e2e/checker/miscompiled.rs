//! `check` holds the module that ships against the unoptimised one.

use super::{check, findings, kernel};
use crate::project::{Project, tool};

/// The SDK's `spirv-opt` lacks the patch that the built-in one has. It is given only a module that is too new for ours.
#[test]
fn the_store_that_stock_spirv_tools_loses_is_found() {
    let project = Project::new();
    project.copy("tests/patches/spirv-tools-ssa-last-store", "src");
    check(&project, "-O performance").succeeds();
    check(&project, "-O fast").succeeds();
    project.edit("src/overwritten.comp", "#version 460", "#version 460\n#extension GL_EXT_spirv_intrinsics : require\n\
        spirv_instruction(extensions = [\"SPV_INTEL_rounded_divide_sqrt\"], capabilities = [6265], id = 83) int same(int value);");
    project.edit("src/overwritten.comp", "v[0] = total", "v[0] = same(total)");
    let stock = format!(
        "-O performance --compiler spirv-opt={0}/spirv-opt --compiler spirv-val={0}/spirv-val",
        tool("vulkan/bin").display()
    );
    check(&project, &stock).fails_with(&[
        "error[miscompiled]",
        "the level `performance` changes what the shader does",
    ]);
    assert_eq!(findings(&project).len(), 1);
}

#[test]
fn floats_that_an_optimiser_may_round_otherwise_are_no_difference() {
    let body = "float x = src[i] / 3.0; dst[i] = floor((x * 0.1) * 30.0) + (x + 1e4 - 1e4);";
    let project = Project::with(&[("src/k.glsl", &kernel("", body))]);
    for level in ["fast", "performance", "size"] {
        check(&project, &format!("-O {level} --deny-warnings")).succeeds();
    }
}
