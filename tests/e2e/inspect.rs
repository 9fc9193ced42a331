//! `inspect` and `diff`.

use crate::project::{Project, run, shader, shader_with, tool};

fn two_builds() -> Project {
    let half = "#extension GL_EXT_shader_16bit_storage : require\nlayout(binding = 1) buffer H { float16_t h[]; };\n";
    let project = Project::with(&[
        ("a/same.glsl", &shader("t_out[0] = 1.0;")),
        ("a/twin.glsl", &shader("t_out[0] = 1.0;")),
        ("a/grows.glsl", &shader("t_out[0] = t_out[1] + t_out[2];")),
        (
            "b/same.glsl",
            &shader("t_out[0] = 1.0; // Only a comment differs."),
        ),
        (
            "b/grows.glsl",
            &shader_with(half, "t_out[0] = float(h[0]);"),
        ),
        ("b/new.glsl", &shader("t_out[0] = t_out[1] - t_out[2];")),
    ]);
    ["build a -o old -O none", "build b -o out -O none"]
        .iter()
        .for_each(|line| drop(project.spvkiln(line).succeeds()));
    project
}

#[test]
fn a_module_by_itself_is_described_as_the_manifest_describes_it() {
    let project = two_builds();
    let alone: serde_json::Value = serde_json::from_str(
        &project
            .spvkiln("inspect out/spv/grows.spv --json")
            .succeeds()
            .stdout,
    )
    .unwrap();
    for key in [
        "name",
        "stage",
        "size",
        "sha256",
        "target_env",
        "bindings",
        "entry_points",
        "spec_constants",
        "capabilities",
        "features",
    ] {
        assert!(
            !alone[key].is_null() && alone[key] == project.variant("grows")[key],
            "{key}"
        );
    }
    let described = project
        .spvkiln("inspect out/spv/grows.spv -d --profile vulkan1.1")
        .succeeds();
    described
        .says("local size 4 x 1 x 1")
        .says("float16[]")
        .says("on vulkan1.1: needs the feature storageBuffer16BitAccess")
        .says("%main = OpFunction");
    project
        .spvkiln("inspect out --variant grwos")
        .fails_with(&["did you mean `grows`?"]);
}

#[test]
fn a_build_is_a_table_of_sizes_duplicates_needs_and_devices() {
    let project = two_builds();
    let old = project
        .spvkiln("inspect old")
        .succeeds()
        .says("3 variants")
        .says("2 distinct modules");
    assert!(
        old.stdout
            .lines()
            .any(|line| line.starts_with("twin") && line.ends_with("same"))
    );
    let features = r#"{"capabilities": {"c": {"features": {"F": {"storageBuffer16BitAccess": true}}}}, "profiles": {"phone": {"api-version": "1.1.0", "capabilities": ["c"]}}}"#;
    project.write("phone.json", features);
    let table = project
        .spvkiln("inspect out --profile vulkan1.1 --profile phone.json")
        .succeeds()
        .says("vulkan1.1 runs 2 of 3")
        .says("phone runs 3 of 3");
    let row: Vec<&str> = table
        .stdout
        .lines()
        .nth(1)
        .unwrap()
        .split_whitespace()
        .collect();
    assert_eq!(
        [row[0], row[3], row[4], row[5]],
        ["grows", "no", "yes", "storageBuffer16BitAccess"]
    );
}

#[test]
fn two_builds_differ_by_variants_layout_needs_and_size() {
    let project = two_builds();
    assert_eq!(project.spvkiln("diff old old").succeeds().stdout, "");
    let texts = [
        "changed grows",
        "size: ",
        "layout, bindings: + set 0 binding 1",
        "needs: + feature storageBuffer16BitAccess",
        "sources: grows.glsl",
        "added new",
        "removed twin",
    ];
    project
        .spvkiln("diff old out")
        .fails_with(&texts)
        .says("1 added, 1 removed, 1 changed, 1 the same");
    project
        .spvkiln("diff old out/spv/new.spv")
        .fails_with(&["two modules, or two builds"]);
}

#[test]
fn two_modules_differ_by_instructions_and_not_by_their_ids() {
    let project = two_builds();
    let difference = project
        .spvkiln("diff old/spv/grows.spv out/spv/new.spv")
        .exits(1)
        .stdout;
    let changed: Vec<&str> = difference
        .lines()
        .skip(2)
        .filter(|line| line.starts_with(['+', '-']))
        .collect();
    assert!(
        changed.len() == 2 && changed[0].contains("OpFAdd") && changed[1].contains("OpFSub"),
        "{difference}"
    );

    let text = run(project
        .command(tool("vulkan/bin/spirv-dis"))
        .args(["--raw-id", "old/spv/grows.spv"]))
    .succeeds()
    .stdout;
    project.write("renumbered.txt", text.replace('%', "%7"));
    run(project.command(tool("vulkan/bin/spirv-as")).args(
        "--target-env vulkan1.1 --preserve-numeric-ids renumbered.txt -o renumbered.spv".split(' '),
    ))
    .succeeds();
    assert_ne!(
        project.bytes("renumbered.spv")[20..],
        project.bytes("old/spv/grows.spv")[20..]
    );
    project
        .spvkiln("diff old/spv/grows.spv renumbered.spv")
        .succeeds();
}

#[test]
fn an_instruction_newer_than_the_grammar_is_kept_and_damage_is_an_error() {
    let project = two_builds();
    let module = project.bytes("out/spv/grows.spv");
    project.write(
        "newer.spv",
        [
            module.clone(),
            [0x0002_fff0u32, 42].map(u32::to_le_bytes).concat(),
        ]
        .concat(),
    );
    project
        .spvkiln("inspect newer.spv")
        .succeeds()
        .says("warning: the module is not valid");
    project
        .spvkiln("diff out/spv/grows.spv newer.spv")
        .fails_with(&["+opcode 65520 42"]);
    for seed in 0..150 {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), module.clone());
        (0..3).for_each(|_| bytes[random.usize(..module.len() / 2) * 2] = random.u8(..48));
        project.write("damaged.spv", bytes);
        for line in ["inspect damaged.spv -d", "diff damaged.spv newer.spv"] {
            let outcome = project.spvkiln(line);
            assert!(
                matches!(outcome.status, Some(0 | 1)),
                "seed {seed}: {}",
                outcome.stderr
            );
        }
    }
}
