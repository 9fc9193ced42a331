//! Modules do what their source says, at every level. `patches.rs` has the faults that lie in the C++.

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

/// How many lines of the variant's assembly hold `text`.
fn count(project: &Project, variant: &str, text: &str) -> usize {
    assembly(project, variant)
        .lines()
        .filter(|line| line.contains(text))
        .count()
}

/// The image instructions whose first operand is made in another block.
fn stray_images(assembly: &str) -> usize {
    let strays = |block: &str| {
        let users = block
            .lines()
            .filter(|line| line.contains("= OpImage") || line.contains("= OpSampledImage"));
        let is_stray = |line: &&str| {
            !block.contains(&format!("{} = ", line.split_whitespace().nth(4).unwrap()))
        };
        users.filter(is_stray).count()
    };
    assembly.split("OpLabel").map(strays).sum()
}

#[test]
fn an_image_is_loaded_in_the_block_that_uses_it() {
    let fragment = |body: &str| {
        format!(
            "#version 450\nlayout(binding = 0) uniform sampler2D joined;\nlayout(binding = 1) uniform texture2D apart;\n\
             layout(binding = 2) uniform sampler smooth_;\nlayout(location = 0) in vec2 at;\nlayout(location = 0) out vec4 c;\n\
             vec2 bent(vec2 p) {{ if (p.x > 0.5) return sqrt(p); return p; }}\nvoid main() {{ {body} }}\n"
        )
    };
    let project = Project::with(&[
        (
            "s/merged.frag",
            &fragment(
                "c = textureLod(joined, at, 0); if (c.a < 1) c += texelFetch(joined, ivec2(1), 0);",
            ),
        ),
        (
            "s/inlined.frag",
            &fragment("c = textureLod(sampler2D(apart, smooth_), bent(at), 0);"),
        ),
        (
            "s/chosen.frag",
            &fragment("c = textureLod(joined, at.x > 0 ? sqrt(at) : at, 0);"),
        ),
    ]);
    for level in LEVELS {
        project
            .spvkiln(&format!("build s -o out --deny-warnings -O {level}"))
            .succeeds();
        for variant in project.variant_names() {
            let assembly = assembly(&project, &variant);
            assert!(assembly.contains("OpImageSampleExplicitLod"));
            assert_eq!(stray_images(&assembly), 0, "{variant} at {level}");
        }
    }
}

#[test]
fn what_can_change_unseen_is_read_as_often_as_the_source_says() {
    let project = Project::with(&[
        (
            "s/bound.comp",
            &compute(
                "layout(binding = 0) volatile buffer Data { uint turns; uint sum; };",
                "uint s = 0;\n[[unroll]] for (uint k = 0; k < turns; k++) s += k;\nsum = s;",
            ),
        ),
        (
            "s/reach.rint",
            "#version 460\n#extension GL_NV_ray_tracing : require\nhitAttributeNV vec2 seen;\n\
             void main() { seen.x = gl_RayTmaxNV; reportIntersectionNV(2, 0); seen.y = gl_RayTmaxNV; reportIntersectionNV(1, 0); }\n",
        ),
        (
            "s/passed.comp",
            &compute(
                "#extension GL_EXT_shader_image_load_formatted : require\nlayout(binding = 0) uniform uimage2D flag;\n\
                 uint look(volatile uimage2D at) { return imageLoad(at, ivec2(0)).x; }",
                "while (look(flag) == 0) {}\nimageStore(flag, ivec2(1), uvec4(1));",
            ),
        ),
    ]);
    for level in &LEVELS[1..] {
        project
            .spvkiln(&format!(
                "build s -o out --target-env vulkan1.2 --deny-warnings -O {level}"
            ))
            .succeeds();
        assert_eq!(count(&project, "bound", "OpLoad"), 1, "{level}");
        assert_eq!(count(&project, "reach_rint", "OpLoad"), 2, "{level}");
        assert_eq!(count(&project, "passed", " Volatile"), 1, "{level}");
    }
}

#[test]
fn a_sum_that_promises_not_to_wrap_stays_under_its_test() {
    let text = "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\" %cell\nOpExecutionMode %main LocalSize 1 1 1
        OpDecorate %less NoUnsignedWrap\n%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0
        %relaxed = OpConstant %uint 0\n%group = OpConstant %uint 2\n%nine = OpConstant %uint 9
        %pointer = OpTypePointer Workgroup %uint\n%cell = OpVariable %pointer Workgroup
        %main = OpFunction %void None %signature\n%start = OpLabel\n%old = OpLoad %uint %cell
        %is_large = OpUGreaterThan %bool %old %nine\nOpSelectionMerge %end None\nOpBranchConditional %is_large %lower %end
        %lower = OpLabel\n%less = OpISub %uint %old %nine\nOpBranch %end
        %end = OpLabel\n%new = OpPhi %uint %less %lower %old %start\nOpAtomicStore %cell %group %relaxed %new\nOpReturn\nOpFunctionEnd\n";
    let project = Project::with(&[("s/promised.spvasm", text)]);
    project
        .spvkiln("build s -o out -O fast --target-env vulkan1.2 --deny-warnings")
        .succeeds();
    assert_eq!(count(&project, "promised", "OpSelect "), 0);
    assert_eq!(count(&project, "promised", "OpBranchConditional "), 1);
}

#[test]
fn a_constant_that_only_a_decoration_uses_is_kept() {
    let declarations = "#extension GL_EXT_descriptor_heap : require\n#extension GL_EXT_nonuniform_qualifier : require\n\
        layout(descriptor_heap, r32ui) writeonly uniform uimage2D heap[];";
    let project = Project::with(&[(
        "k.comp",
        &compute(declarations, "imageStore(heap[5], ivec2(2), uvec4(7));"),
    )]);
    project
        .spvkiln("build k.comp -o out -O fast --target-env vulkan1.3")
        .succeeds();
    assert_eq!(project.variant("k")["optimization"], "fast");
    let validator = tool("vulkan/bin/spirv-val");
    run(project
        .command(validator)
        .args(["--target-env", "vulkan1.3", "out/spv/k.spv"]))
    .succeeds();
}

#[test]
fn a_module_that_our_optimiser_declines_says_so() {
    let text = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1\nOpDecorateString %sum UserSemantic \"sum\"
        %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%int = OpTypeInt 32 1\n%one = OpConstant %int 1
        %main = OpFunction %void None %signature\n%start = OpLabel\n%sum = OpIAdd %int %one %one\nOpReturn\nOpFunctionEnd\n";
    let project = Project::with(&[("k.spvasm", text)]);
    project
        .spvkiln("build k.spvasm -o out -O fast --target-env vulkan1.2 --deny-warnings")
        .succeeds()
        .says("optimiser declined it");
    let variant = project.variant("k");
    assert_eq!(variant["optimization"], "performance");
    assert_eq!(variant["fallback"]["requested"], "fast");
    assert!(
        variant["fallback"]["reason"]
            .as_str()
            .unwrap()
            .contains("OpDecorateString")
    );
}

#[test]
fn a_declared_optimiser_that_crashes_or_hangs_leaves_the_module_unoptimised() {
    let project = Project::with(&[("k.comp", &compute("", ""))]);
    project.spvkiln("build k.comp -o first -O none").succeeds();
    for (body, reason) in [
        ("kill -SEGV $$", "spirv-opt crashed"),
        ("exec /bin/sleep 1000", "time limit of 1 s"),
    ] {
        project.script("opt", body);
        let command = "build first/spv/k.spv -o out --compiler spirv-opt=opt --compile-timeout 1";
        let built = project
            .spvkiln(command)
            .succeeds()
            .says("left unoptimised")
            .says(reason);
        assert!(!built.stderr.contains("`fast`"), "{}", built.stderr);
        assert_eq!(
            project.bytes("out/spv/k.spv"),
            project.bytes("first/spv/k.spv")
        );
        project
            .spvkiln(&format!("{command} --deny-warnings"))
            .fails_with(&[reason]);
    }
}

#[test]
fn a_cooperative_matrix_before_spirv_1_6_needs_full_subgroups() {
    let declarations = "#pragma use_vulkan_memory_model\n#extension GL_KHR_cooperative_matrix : require\n\
        #extension GL_KHR_memory_scope_semantics : require\nlayout(local_size_x = 8) in;\n\
        layout(binding = 0) buffer Data { float16_t v[]; };";
    let body = "coopMatStore(coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(2), v, 0, 8, 0);";
    let project = Project::with(&[("k.comp", &compute(declarations, body))]);
    for (target, is_needed) in [("vulkan1.3", false), ("vulkan1.2", true)] {
        project
            .spvkiln(&format!("build k.comp -o out --target-env {target}"))
            .succeeds();
        assert_eq!(
            project.variant("k")["features"]
                .to_string()
                .contains("computeFullSubgroups"),
            is_needed
        );
    }
    project
        .spvkiln("test out --validate")
        .succeeds()
        .says("1 passed");
}

/// glslang has no syntax for its capability, so the built-in validator has not been taught it.
fn too_new(block: &str) -> Project {
    let declarations = format!(
        "#extension GL_EXT_spirv_intrinsics : require\n#extension GL_EXT_scalar_block_layout : require\n\
         spirv_instruction(extensions = [\"SPV_INTEL_rounded_divide_sqrt\"], capabilities = [6265], id = 83)\n\
         float copy_of(float value);\n{block}"
    );
    Project::with(&[
        ("s/new.comp", &compute(&declarations, "o[0] = copy_of(x);")),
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
                "spvkiln build s -o out -O performance --target-env vulkan1.3 --deny-warnings {flags}"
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
