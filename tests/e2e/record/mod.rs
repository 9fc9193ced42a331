//! `spvkiln record`, on the application in `tests/host`.

mod case_keys;
mod folder;
mod layer;

use std::path::Path;
use std::sync::OnceLock;

use crate::project::{Project, Run, checkout, lavapipe_driver, tool};

/// The command, on a machine that has Vulkan's headers, its loader, glslc and lavapipe.
pub fn with_vulkan(command: &str) -> String {
    let [programs, headers, libraries, driver] = [
        tool("vulkan/bin"),
        tool("vulkan/include"),
        tool("vulkan/lib"),
        lavapipe_driver(),
    ]
    .map(|path| path.display().to_string());
    let has_application = command.starts_with("cc ")
        || command.contains("./host")
        || command.contains(" record ")
        || command.contains("glslc ")
        || command.starts_with("c++ ");
    match has_application {
        true => format!(
            "export PATH=\"$PATH\":'{programs}' CPATH='{headers}' LIBRARY_PATH='{libraries}' LD_RUN_PATH='{libraries}' VK_DRIVER_FILES='{driver}'\n{command}"
        ),
        false => command.to_owned(),
    }
}

/// A project with the application as `host`, and its shaders in `src`, built to `out`.
fn with_host() -> Project {
    static HOST: OnceLock<Vec<u8>> = OnceLock::new();
    let project = Project::new();
    let compile = || {
        let source = checkout("tests/host/main.cpp");
        shell(
            &project,
            &format!(
                "c++ -std=c++17 -Wall -Werror '{}' -lvulkan -pthread -o host",
                source.display()
            ),
        )
        .succeeds();
        project.bytes("host")
    };
    project.write("host", HOST.get_or_init(compile));
    project.shell("chmod +x host").succeeds();
    project.copy("tests/host/shaders", "src");
    project
        .spvkiln("build src -o out --target-env vulkan1.2")
        .succeeds();
    project
}

fn shell(project: &Project, command: &str) -> Run {
    project.shell(&with_vulkan(command))
}

/// Records one way of the application's into the folder of that name.
fn record(project: &Project, flags: &str, way: &str) -> Run {
    shell(
        project,
        &format!("spvkiln record -o {way} {flags} -- ./host {way}"),
    )
}

/// The text of each case file in a folder.
fn cases(project: &Project, folder: &str) -> Vec<String> {
    let files = project
        .files(folder)
        .into_iter()
        .filter(|(name, _)| Path::new(name).extension().is_some_and(|end| end == "yaml"));
    files
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect()
}
