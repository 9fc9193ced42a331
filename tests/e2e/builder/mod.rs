//! The typed builder, through its public interface.

mod example;
mod program;
mod random;
mod refusals;
mod validity;

use spvkiln::builder::{Builder, Module, Target};

use crate::project::{Project, run, tool};

fn kernel() -> Builder {
    Builder::compute(&Target::default(), [4, 1, 1]).unwrap()
}

/// The module's assembly, once a validator other than the bundled one has accepted it.
#[track_caller]
fn validated(module: &Module, env: &str) -> String {
    let project = Project::new();
    project.write("m.spv", module.to_bytes());
    run(project
        .command(tool("vulkan/bin/spirv-val"))
        .args(["--target-env", env, "m.spv"]))
    .succeeds();
    run(project.command(tool("vulkan/bin/spirv-dis")).arg("m.spv"))
        .succeeds()
        .stdout
}
