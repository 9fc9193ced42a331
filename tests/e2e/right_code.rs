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
fn constants_of_narrow_types_are_folded_right_or_not_at_all() {
    let expressions = [
        ("pack32(i8vec4(5, 6, 7, 8))", 0x0807_0605),
        ("pack32(i8vec4(-2, 0, -1, 1))", 0x01ff_00fe),
        ("pack32(u16vec2(9, 3))", 0x0003_0009),
        ("pack16(u8vec2(1, 2))", 0x0201),
        ("unpack8(0x0a0b0c0d).y", 0x0c),
        ("unpack16(0x00070002).y", 7),
        ("pack64(u16vec4(1, 2, 3, 4)) >> 32", 0x0004_0003),
        ("unpack32(pack64(ivec2(-1, 5))).y", 5),
        ("packFloat2x16(f16vec2(0.5hf, 2.0hf))", 0x4000_3800),
        ("unpackFloat2x16(0x45003c00u).y", 5),
        ("float16BitsToInt16(minus_one)", -0x4400),
        (
            "mix(low, low * low, f16vec2(0.5hf)).y + mix(low, f16vec2(8.0hf), f16vec2(0.25hf)).y",
            15,
        ),
        ("-float16_t(t_in[0]) / minus_one", 6),
    ];
    let project = Project::new();
    for (number, (expression, value)) in expressions.iter().enumerate() {
        let blocks = "layout(binding = 0) buffer Out { int t_out[]; };\nlayout(binding = 1) buffer In { int t_in[]; };";
        let body = format!(
            "float16_t minus_one = -1.0hf;\nf16vec2 low = f16vec2(2.0hf, 4.0hf);\nt_out[0] = int({expression});"
        );
        project.write(&format!("s/k{number}.comp"), compute(blocks, &body));
        let case = format!(
            "- {{name: folds, variants: k{number}, inputs: {{t_in: [6]}}, expect: {{t_out: [{value}]}}}}"
        );
        project.write(&format!("s/k{number}.test.yaml"), case);
    }
    pass_at_every_level(&project, expressions.len());
}

#[test]
fn a_narrow_type_that_is_only_stored_is_made_rightly_from_any_other_kind_of_number() {
    let stores = [
        ("float16_t", "float16_t(3)", "3"),
        ("float16_t", "float16_t(0)", "0"),
        ("float16_t", "float16_t(-7)", "-7"),
        ("float16_t", "float16_t(9u)", "9"),
        ("float16_t", "float16_t(true)", "1"),
        ("float16_t", "float16_t(whole)", "6"),
        ("float16_t", "float16_t(whole > 0)", "1"),
        ("float16_t", "float16_t(SPECIAL)", "4"),
        ("f16vec2", "f16vec2(ivec2(2, 5))", "2, 5"),
        ("f16vec2", "f16vec2(ivec2(whole, 5))", "6, 5"),
        ("int16_t", "int16_t(-2.75)", "-2"),
        ("int16_t", "int16_t(real)", "2"),
        ("uint16_t", "uint16_t(300.0)", "300"),
        ("i16vec2", "i16vec2(vec2(1.5, -3.0))", "1, -3"),
        ("int8_t", "int8_t(-5.0)", "-5"),
        ("uint8_t", "uint8_t(true)", "1"),
        ("uint8_t", "uint8_t(whole)", "6"),
    ];
    let project = Project::new();
    for (number, (ty, expression, values)) in stores.iter().enumerate() {
        let text = format!(
            "#version 450\n#extension GL_EXT_shader_16bit_storage : require\n\
             #extension GL_EXT_shader_8bit_storage : require\nlayout(constant_id = 0) const int SPECIAL = 4;\n\
             layout(binding = 0) buffer Out {{ {ty} stored; }};\nlayout(binding = 1) buffer In {{ int whole; float real; }};\n\
             void main() {{ stored = {expression}; }}\n"
        );
        project.write(&format!("s/k{number}.comp"), text);
        let inputs = "{whole: 6, real: 2.5, stored: 99}";
        let case = format!(
            "- {{name: stores, variants: k{number}, inputs: {inputs}, expect: {{stored: [{values}]}}}}"
        );
        project.write(&format!("s/k{number}.test.yaml"), case);
    }
    pass_at_every_level(&project, stores.len());
}

#[test]
fn every_copy_of_an_unrolled_body_keeps_its_decorations() {
    let data = "layout(binding = 0) buffer Data { float v[]; };";
    let layers = "#extension GL_EXT_nonuniform_qualifier : require\nlayout(binding = 0) buffer Layer { float v[]; } layer[4];";
    let project = Project::with(&[
        (
            "s/exact.comp",
            &compute(
                data,
                "precise float s = v[9];\n[[unroll]] for (int i = 0; i < 2; i++)\n[[unroll]] for (int k = 0; k < 3; k++) if (v[k] > 0) s += v[i + k];\nv[9] = s;",
            ),
        ),
        (
            "s/relaxed.comp",
            &compute(
                data,
                "float s = 0;\n[[unroll]] for (int k = 0; k < 5; k++) { mediump float x = v[k]; s = v[k + 5] - s; v[k] = x * x; }\nv[20] = s;",
            ),
        ),
        (
            "s/indexed.comp",
            &compute(
                layers,
                "[[unroll]] for (uint k = 0; k < 3; k++) layer[nonuniformEXT(gl_LocalInvocationIndex + k)].v[0] = 1;",
            ),
        ),
    ]);
    for level in ["performance", "size", "performance -g"] {
        project
            .spvkiln(&format!("build s -o out --deny-warnings -O {level}"))
            .succeeds();
        assert_eq!(
            decorated(&assembly(&project, "exact"), "OpFAdd", "NoContraction"),
            [true; 6]
        );
        let relaxed = assembly(&project, "relaxed");
        assert_eq!(decorated(&relaxed, "OpFMul", "RelaxedPrecision"), [true; 5]);
        assert!(!decorated(&relaxed, "OpFSub", "RelaxedPrecision").contains(&true));
        assert_eq!(
            decorated(
                &assembly(&project, "indexed"),
                "OpAccessChain",
                "NonUniform"
            ),
            [true; 3]
        );
    }
}

#[test]
fn a_precise_sum_in_an_unrolled_loop_keeps_its_small_terms() {
    let body = "precise float sum = 0, error = 0;\n[[unroll]] for (int k = 0; k < 5; k++) {\n\
        precise float x = v[k] - error, bigger = sum + x;\nerror = (bigger - sum) - x;\nsum = bigger;\n}\nv[0] = sum;";
    let project = Project::with(&[
        (
            "s/k.comp",
            &compute("layout(binding = 0) buffer Data { float v[]; };", body),
        ),
        (
            "s/k.test.yaml",
            "- {name: sums, variants: k, inputs: {v: [16777216, 1, 1, 1, 1]}, expect: {v: [16777220]}, tolerance: {abs: 0}}",
        ),
    ]);
    pass_at_every_level(&project, 1);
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

#[test]
fn the_manifest_names_the_glslang_that_was_linked() {
    let project = Project::with(&[("k.comp", &compute("", ""))]);
    project.spvkiln("build k.comp -o out").succeeds();
    assert_eq!(
        project.json("out/manifest.json")["toolchain"]["glslang"],
        "16.6.0"
    );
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
