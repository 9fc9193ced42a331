//! The specialisation constants that a variant ships with.

use serde_json::json;

use crate::project::Project;

const TILE: &str = "#version 450
layout(local_size_x = 32, local_size_x_id = 5) in;
layout(constant_id = 0) const uint SIDE = 8;
layout(constant_id = 1) const bool FAST = false;
layout(binding = 0) buffer Io { float v[]; };
shared float tile[SIDE * (SIDE + 1)];
void main() {
  uint i = gl_LocalInvocationID.x;
  tile[i] = v[i];
  if (!FAST) barrier();
  v[i] = tile[31 - i] + SIDE;
}
";

fn shipping(constants: &str) -> Project {
    Project::with(&[
        ("s/tile.glsl", TILE),
        (
            "s/tile.yaml",
            &format!("tile:\n  spec_constants: {constants}"),
        ),
    ])
}

#[test]
fn the_manifest_records_each_set_and_a_profile_is_held_against_them() {
    let project = shipping("[{SIDE: 16, 5: 64}, {SIDE: 96}]");
    project.spvkiln("build s -o out").succeeds();
    let sets = &project.variant("tile")["spec_sets"];
    assert_eq!(
        (&sets[0]["values"], &sets[0]["local_sizes"]),
        (&json!({"SIDE": 16, "5": 64}), &json!([[64, 1, 1]]))
    );
    assert_eq!(sets[1]["shared_memory_size"], 37248);
    project
        .spvkiln("build s -o out --profile vulkan1.1")
        .fails_with(&["37248", "tile.yaml:2"]);
    shipping("{SIDE: 16}")
        .spvkiln("build s -o out --profile vulkan1.1")
        .succeeds();
}

#[test]
fn a_set_can_fit_where_the_defaults_do_not() {
    let project = shipping("{SIDE: 8}");
    project.edit("s/tile.glsl", "SIDE = 8", "SIDE = 1000");
    project
        .shell("spvkiln build s -o out --profile vulkan1.1; spvkiln test out --validate")
        .succeeds()
        .says("1 passed");
}

#[test]
fn the_checker_tries_the_sets_that_ship_and_no_others() {
    shipping("{SIDE: 8}")
        .spvkiln("check s --deny-warnings")
        .succeeds();
    shipping("[{SIDE: 8}, {SIDE: 2}]")
        .spvkiln("check s --deny-warnings")
        .fails_with(&["out-of-range", "tile.glsl:9", "constants 0: 2"]);
    shipping("{FAST: true}")
        .spvkiln("check s --deny-warnings")
        .fails_with(&["race"]);
}

#[test]
fn a_case_runs_with_each_set_unless_it_gives_the_constant() {
    let project = shipping("[{SIDE: 8}, {SIDE: 16}]");
    project.spvkiln("build s -o out").succeeds();
    let test = |more: &str| {
        project.write(
            "c.test.yaml",
            format!(
                "- {{name: reverses, variants: tile, inputs: {{v: {{range: [0, 32]}}}}, {more}}}"
            ),
        );
        project.spvkiln("test out --cases c.test.yaml")
    };
    test("expect: {v: 31 - i + SIDE}").succeeds();
    test("expect: {v: 31 - i + 8}").fails_with(&["with SIDE=16"]);
    test("spec: {SIDE: 9}, expect: {v: 31 - i + 9}").succeeds();
}

#[test]
fn a_set_that_the_shader_cannot_take_is_an_error_at_its_line() {
    for (constants, message) in [
        ("{SIED: 4}", "`SIDE`"),
        ("{SIDE: -1}", "cannot hold -1"),
        ("{SIDE: 1.5}", "cannot hold 1.5"),
        ("{FAST: 2}", "cannot hold 2"),
        ("{SIDE: 4, 0: 5}", "both by its name and by its id"),
        ("{5: 0}", "the workgroup is empty"),
        ("[96]", "give a mapping"),
    ] {
        shipping(constants)
            .spvkiln("build s -o out")
            .fails_with(&[message, "tile.yaml:2"]);
    }
}
