//! Valid shaders on which the bundled compiler or optimiser once went wrong, or would without its guards.

use crate::project::{Project, run, tool};

const LEVELS: [&str; 4] = ["none", "fast", "performance", "size"];

fn compute(declarations: &str, body: &str) -> String {
    format!(
        "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n\
         #extension GL_EXT_control_flow_attributes : require\n{declarations}\nvoid main() {{\n{body}\n}}\n"
    )
}

fn assembly(project: &Project, variant: &str) -> String {
    run(project
        .command(tool("vulkan/bin/spirv-dis"))
        .args(["--raw-id", &format!("out/spv/{variant}.spv")]))
    .succeeds()
    .stdout
}

/// For each instruction called `op`, whether its result has `decoration`.
fn decorated(assembly: &str, op: &str, decoration: &str) -> Vec<bool> {
    let results = assembly
        .lines()
        .filter_map(|line| line.trim().split_once(&format!(" = {op} ")));
    results
        .map(|(id, _)| {
            assembly
                .matches(&format!("OpDecorate {id} {decoration}\n"))
                .count()
                == 1
        })
        .collect()
}

fn pass_at_every_level(project: &Project, checked: usize) {
    for level in LEVELS {
        project
            .spvkiln(&format!("build s -o out -O {level} --deny-warnings"))
            .succeeds();
        project
            .spvkiln("test out --cases s")
            .succeeds()
            .says(&format!("{checked} checked by a case"));
    }
}

#[test]
fn an_unsigned_index_of_8_or_16_bits_reaches_the_upper_half() {
    let blocks = "layout(binding = 0) buffer Data { uint8_t small; uint16_t large; int got[2]; };\n\
        layout(binding = 1) buffer Table { int table[]; };";
    let project = Project::with(&[
        (
            "s/k.comp",
            &compute(blocks, "got[0] = table[small];\ngot[1] = table[large];"),
        ),
        (
            "s/k.test.yaml",
            "- {name: looks up, variants: k, inputs: {small: 200, large: 40000, table: {range: [0, 50000]}}, expect: {got: [200, 40000]}}",
        ),
    ]);
    pass_at_every_level(&project, 1);
}

#[test]
fn accesses_through_buffer_addresses_are_aligned() {
    let types = "#extension GL_EXT_buffer_reference : require\nstruct Item { float a; uint b; };\n\
        layout(buffer_reference, buffer_reference_align = 4) buffer Leaf { Item items[]; };\n\
        layout(buffer_reference, buffer_reference_align = 8) buffer Root { Leaf leaf; };\n\
        layout(binding = 0) buffer In { Item given; };\nlayout(push_constant) uniform P { Root root; };";
    let project = Project::with(&[(
        "k.comp",
        &compute(
            types,
            "root.leaf.items[1] = given;\nroot.leaf.items[0].b = 1;",
        ),
    )]);
    for level in LEVELS {
        project
            .spvkiln(&format!(
                "build k.comp -o out --target-env vulkan1.2 -O {level} --deny-warnings"
            ))
            .succeeds();
        run(project.command(tool("vulkan/bin/spirv-val")).args([
            "--target-env",
            "vulkan1.2",
            "out/spv/k.spv",
        ]))
        .succeeds();
    }
}

#[test]
fn another_compilers_full_debug_information_does_not_crash_the_optimiser() {
    let source = compute(
        "layout(binding = 0) buffer Data { float v[]; };\nfloat twice(float x) { return x + x; }",
        "v[0] = twice(v[1]);",
    );
    let project = Project::with(&[("k.comp", &source)]);
    run(project
        .command(tool("vulkan/bin/glslang"))
        .args(["-V", "-gVS", "k.comp", "-o", "k.spv"]))
    .succeeds();
    project
        .spvkiln("build k.spv -o out --deny-warnings")
        .succeeds();
    assert!(!assembly(&project, "k").contains("Debug"));
    project
        .spvkiln("build k.spv -o out -g")
        .succeeds()
        .says("left unoptimised");
    assert!(assembly(&project, "k").contains("DebugScope"));
}

/// Its capability is newer than SPIRV-Tools 2025.3.
fn too_new(block: &str) -> Project {
    let declarations = format!(
        "#extension GL_EXT_long_vector : require\n#extension GL_EXT_scalar_block_layout : require\n{block}"
    );
    Project::with(&[
        (
            "s/new.comp",
            &compute(
                &declarations,
                "vector<float, 6> long_one = vector<float, 6>(x);\no[0] = (long_one * long_one)[5];",
            ),
        ),
        ("s/old.comp", &compute("", "")),
    ])
}

const OUT: &str = "layout(binding = 1) buffer Out { float o[]; };";

fn declared(kind: &str) -> String {
    format!(
        " --compiler {kind}={}",
        tool(&format!("vulkan/bin/{kind}")).display()
    )
}

#[test]
fn a_module_newer_than_the_validator_is_written_unoptimised_unless_declared_tools_read_it() {
    let project = too_new(&format!(
        "{OUT} layout(binding = 0) buffer In {{ float x; }};"
    ));
    let build = |flags: &str| {
        let outcome = project
            .shell(&format!(
                "spvkiln build s -o out --target-env vulkan1.3 --deny-warnings {flags}"
            ))
            .succeeds();
        let (new, old) = (project.variant("new"), project.variant("old"));
        assert!(old.get("validated").is_none() && old["optimization"] == "performance");
        (
            outcome,
            new.get("validated").cloned(),
            new["optimization"].as_str().unwrap().to_owned(),
        )
    };
    // The second comes from the cache.
    for _ in 0..2 {
        let (outcome, validated, level) = build("");
        outcome
            .says("warning: written unvalidated and unoptimised")
            .says("s/new.comp");
        assert_eq!((validated, level.as_str()), (Some(false.into()), "none"));
    }
    run(project.command(tool("vulkan/bin/spirv-val")).args([
        "--target-env",
        "vulkan1.3",
        "out/spv/new.spv",
    ]))
    .succeeds();

    let (outcome, validated, level) = build(&declared("spirv-val"));
    outcome.says("left unoptimised");
    assert_eq!((validated, level.as_str()), (None, "none"));

    let (outcome, validated, level) = build(&(declared("spirv-val") + &declared("spirv-opt")));
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    assert_eq!((validated, level.as_str()), (None, "performance"));
    assert!(project.json("out/manifest.json")["toolchain"]["spirv-opt"].is_string());
}

#[test]
fn a_module_that_is_not_validated_still_needs_the_block_layout_that_a_validator_finds() {
    let blocks = [
        ("std140", "uniform", "float a[2]; vec3 b; float x; mat3 m;"),
        (
            "std430",
            "buffer",
            "float a[3]; vec3 b; float x; layout(row_major) mat2x3 m;",
        ),
        ("std430", "uniform", "float a[2]; float x;"),
        ("scalar", "buffer", "float x; vec3 b;"),
        ("scalar", "buffer", "float x; float y; vec3 b;"),
        ("scalar", "buffer", "float x; vec3 a[];"),
        ("scalar", "uniform", "float x; mat3 m;"),
    ];
    let mut seen = std::collections::BTreeSet::new();
    for (layout, kind, members) in blocks {
        let project = too_new(&format!(
            "{OUT} layout(binding = 0, {layout}) {kind} In {{ {members} }};"
        ));
        let features = [String::new(), declared("spirv-val")].map(|flags| {
            project
                .shell(&format!("spvkiln build s -o out -O none {flags}"))
                .succeeds();
            project.variant("new")["features"].to_string()
        });
        assert_eq!(features[0], features[1], "{layout} {kind} {members}");
        seen.extend(features);
    }
    assert_eq!(seen.len(), 3, "{seen:?}");
}
