//! `testShaders` and `testShadersApp` with ready programs and a lavapipe folder.

use serde_json::Value;

use super::building::with_shaders;
use super::snippet;
use crate::project::{files_in, lavapipe_driver, run, tool};

#[test]
fn tests_pass_on_lavapipe_in_the_sandbox_and_fail_on_a_planted_wrong_result() {
    let consumer = with_shaders("");
    consumer.project.add_lavapipe();
    consumer.define(&format!(
        "{} {}",
        snippet("shaders = buildShaders"),
        snippet("against =").replace(
            "timeout =",
            r#"extraArguments = [ "--validate" ]; timeout ="#
        )
    ));

    let reports = files_in(&consumer.build(".#test"));
    let report: Value = serde_json::from_slice(&reports["report.json"]).unwrap();
    assert!(
        report["device"]["name"]
            .as_str()
            .unwrap()
            .contains("llvmpipe")
    );
    let statuses: Vec<&Value> = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| &result["status"])
        .collect();
    assert_eq!(statuses, ["passed"; 4]);
    assert!(String::from_utf8_lossy(&reports["junit.xml"]).contains("rectify_float"));

    let source = consumer.project.read("flake/shaders/scale.glsl");
    consumer
        .project
        .write("flake/shaders/scale.glsl", source.replace("max(", "min("));
    consumer
        .nix("build --no-link .#test")
        .fails_with(&["rectify_float", "turns a negative product into zero"]);
}

#[test]
fn a_hardware_derivation_needs_its_system_feature_and_never_passes_on_software() {
    let (drivers, loader) = (lavapipe_driver(), tool("vulkan/lib"));
    let env = format!("env = {{ VK_DRIVER_FILES = {drivers:?}; LD_LIBRARY_PATH = {loader:?}; }};");
    let mut consumer = with_shaders(&format!(
        r#"hardware = testShaders {{ inherit shaders; device = "hardware"; {env} }};
           named = testShaders {{ inherit shaders; device = "llvmpipe"; {env} }};"#
    ));
    consumer
        .nix("build --no-link .#hardware")
        .fails_with(&["with features {vulkan} is required"]);
    consumer.set("system-features = vulkan");
    consumer
        .nix("build --no-link .#hardware")
        .fails_with(&["its dynamic linker is not in the sandbox"]);

    // As a machine with a GPU would be set up, but with a driver that every test machine has.
    consumer.open_sandbox();
    consumer.set(&format!(
        "extra-sandbox-paths = {}",
        tool("vulkan").display()
    ));
    assert!(consumer.build(".#named").join("report.json").exists());
    consumer
        .nix("build --no-link .#hardware")
        .fails_with(&["hardware", "llvmpipe"]);
}

#[test]
fn the_app_runs_on_the_drivers_of_the_machine_or_of_another() {
    let consumer = with_shaders(
        r#"app = testShadersApp { inherit shaders; cases = ./shaders; device = "llvmpipe"; };"#,
    );
    let flake = consumer.project.read("flake/flake.nix");
    let system = super::consumer::system();
    let apps = format!("{{ apps.{system}.test = inputs.self.packages.{system}.app; packages.");
    consumer
        .project
        .write("flake/flake.nix", flake.replace("{ packages.", &apps));

    let mut nix = consumer.command("nix");
    // Only the loader: Nix itself must keep its own libraries.
    consumer.project.write(
        "loader/libvulkan.so.1",
        std::fs::read(tool("vulkan/lib/libvulkan.so.1")).unwrap(),
    );
    nix.env("VK_DRIVER_FILES", lavapipe_driver())
        .env("LD_LIBRARY_PATH", consumer.project.path("loader"));
    run(nix
        .args(["run", ".#test", "--", "--json"])
        .arg(consumer.project.path("report.json")))
    .succeeds();
    assert_eq!(
        consumer.project.json("report.json")["results"][3]["status"],
        "passed"
    );

    let board = crate::board::Board::start();
    consumer
        .project
        .edit("flake/flake.nix", "llvmpipe", "ssh:board");
    run(consumer
        .command("nix")
        .env("PATH", board.path())
        .args(["run", ".#test"]))
    .succeeds()
    .says("ssh:board");
}
