//! Modules in clspv's form, and the call to clspv. A script stands in for clspv itself.

mod options;
mod printf;
mod reflection;
mod registries;
mod running;
mod structs;

use crate::project::{Project, Run};

/// A project with examples/opencl in `src`.
fn example() -> Project {
    let project = Project::new();
    project.copy("examples/opencl", "src");
    project
}

/// The same, with one piece of the assembly replaced.
#[track_caller]
fn example_with(old: &str, new: &str) -> Project {
    let project = example();
    let assembly = project.read("src/kernels.spvasm");
    assert_eq!(
        assembly.matches(old).count(),
        1,
        "`{old}` is not in the example once"
    );
    project.write("src/kernels.spvasm", assembly.replace(old, new));
    project
}

/// Builds `src` with `flags`, and runs its cases under the validation layers.
#[track_caller]
fn tested(project: &Project, flags: &str) -> Run {
    project
        .spvkiln(&format!("build src -o out {flags}"))
        .succeeds();
    project.spvkiln("test out --cases src --validate --json report.json --junit report.xml")
}
