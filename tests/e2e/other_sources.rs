//! Assembly, prebuilt modules and external compilers.

use serde_json::json;

use crate::project::{Project, run, shader, shader_with, tool};

const ASSEMBLY: &str = r#"OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%small = OpTypeInt ${BITS} 1
%zero = OpConstant %uint 0
%subgroup = OpConstant %uint 3
%block = OpTypeStruct %small
%to_block = OpTypePointer StorageBuffer %block
%to_small = OpTypePointer StorageBuffer %small
%buffer = OpVariable %to_block StorageBuffer
%main = OpFunction %void None %signature
%entry = OpLabel
%place = OpAccessChain %to_small %buffer %zero
%value = OpLoad %small %place
%result = ${OPERATION}
OpStore %place %result
OpReturn
OpFunctionEnd
"#;

#[test]
fn assembly_needs_no_capability_or_extension_lines() {
    let variants = "t:\n  parameter_names_with_default_values: {BITS: 8, OPERATION: OpCopyObject %small %value}\n  shader_variants:\n    - NAME: moved\n    \
        - {NAME: added, OPERATION: OpIAdd %small %value %value}\n    - {NAME: summed, BITS: 32, OPERATION: OpGroupNonUniformIAdd %small %subgroup Reduce %value}\n    \
        - {NAME: dotted, BITS: 32, OPERATION: OpSDot %small %value %value PackedVectorFormat4x8Bit}\n";
    let project = Project::with(&[("t.spvasm", ASSEMBLY), ("t.yaml", variants)]);
    project.spvkiln("build . -o out -O none").succeeds();
    let declared = |name| {
        json!([
            project.variant(name)["capabilities"],
            project.variant(name)["extensions"]
        ])
    };
    assert_eq!(
        declared("moved"),
        json!([
            ["Shader", "StorageBuffer8BitAccess"],
            ["SPV_KHR_8bit_storage"]
        ])
    );
    assert_eq!(
        declared("added")[0],
        json!(["Int8", "Shader", "StorageBuffer8BitAccess"])
    );
    assert_eq!(
        declared("summed"),
        json!([["GroupNonUniformArithmetic", "Shader"], []])
    );
    assert_eq!(
        declared("dotted"),
        json!([
            ["DotProduct", "DotProductInput4x8BitPacked", "Shader"],
            ["SPV_KHR_integer_dot_product"]
        ])
    );
    project.write("t.yaml", variants.replace("OpIAdd", "OpNoSuch"));
    project
        .spvkiln("build . -o out")
        .fails_with(&["t.spvasm:22", "OpNoSuch", "in variant added"]);
}

#[test]
fn the_examples_capabilities_are_inferred_again_from_its_instructions() {
    let project = Project::new();
    project.copy("examples/kernels", "src");
    project.spvkiln("build src -o first").succeeds();
    for name in project.files("first/spv").into_keys().step_by(3) {
        let text = run(project
            .command(tool("vulkan/bin/spirv-dis"))
            .arg(format!("first/spv/{name}")))
        .succeeds()
        .stdout;
        let kept = text
            .split_inclusive('\n')
            .filter(|line| !line.contains("OpCapability") && !line.contains("OpExtension"));
        project.write(&format!("assembly/{name}asm"), kept.collect::<String>());
    }
    project
        .spvkiln("build assembly -o out -O none")
        .succeeds()
        .says("built 73 variants");
}

#[test]
fn a_prebuilt_module_is_a_source_when_named_in_either_byte_order() {
    let project = Project::with(&[("src/t.glsl", &shader("t_out[0] = 1.0;"))]);
    project.spvkiln("build src -o first -O none").succeeds();
    let bytes = project.bytes("first/spv/t.spv");
    project.write(
        "src/ready.spv",
        bytes
            .chunks(4)
            .flat_map(|word| word.iter().rev().copied())
            .collect::<Vec<u8>>(),
    );
    assert_eq!(project.spvkiln("list src").stdout, "t\n");
    project
        .spvkiln("build src src/ready.spv -o out -O none")
        .succeeds();
    assert_eq!(
        (
            project.bytes("out/spv/ready.spv"),
            &project.variant("ready")["bindings"][0]["name"]
        ),
        (bytes.clone(), &json!("t_out"))
    );
    project.script("strict", "echo not today; exit 1");
    project
        .spvkiln("build src/ready.spv -o out --compiler spirv-val=strict")
        .fails_with(&["not today"]);
    project.write("src/ready.spv", &bytes[..32]);
    project.spvkiln("build src/ready.spv -o out").fails_with(&[
        "ready.spv",
        "at word 7",
        "OpExtInstImport",
    ]);
}

#[test]
fn a_declared_glslc_compiles_the_variants_that_ask_for_it() {
    let body = "t_out[0] = GAIN;";
    let source = shader_with(
        "#include \"lib/g.glslh\"\n#ifdef NEWER\n#extension GL_EXT_float_e2m1 : require\n#endif\n",
        body,
    );
    let variants = "t:\n  define_parameters: true\n  parameter_names_with_default_values: {NEWER: null}\n  shader_variants: [{NAME: old}, {NAME: new, NEWER: 1, COMPILER: glslc}]\n";
    let project = Project::with(&[
        ("src/t.glsl", &source),
        ("src/lib/g.glslh", "const float GAIN = 2.0;\n"),
        ("src/t.yaml", variants),
    ]);
    project
        .spvkiln("build src -o out")
        .fails_with(&["needs glslc", "--compiler glslc=PATH"]);
    project
        .spvkiln("build src -o out --compiler glslc=glslc")
        .fails_with(&["never looked for on PATH"]);
    let flags: String = ["glslc", "spirv-val", "spirv-opt"]
        .iter()
        .map(|kind| {
            format!(
                " --compiler {kind}={}",
                tool(&format!("vulkan/bin/{kind}")).display()
            )
        })
        .collect();
    project
        .spvkiln(&format!("build src -o out {flags}"))
        .succeeds();
    assert_eq!(
        [
            &project.variant("new")["options"]["compiler"],
            &project.variant("old")["options"]["compiler"]
        ],
        [&json!("glslc"), &json!(null)]
    );
    assert_eq!(
        project.variant("new")["bindings"],
        project.variant("old")["bindings"]
    );
    let toolchain = &project.json("out/manifest.json")["toolchain"];
    assert!(toolchain["glslc"].as_str().unwrap().starts_with("sha256:"));
    assert_ne!(toolchain["glslc"], toolchain["spirv-val"]);

    project
        .spvkiln(&format!("build src -o a -g --no-cache {flags}"))
        .succeeds();
    project
        .spvkiln(&format!("build src -o b -g --no-cache {flags}"))
        .succeeds()
        .says("built 2");
    project.spvkiln("diff a b").succeeds();
    project.write(
        "src/lib/g.glslh",
        "\n#ifdef NEWER\nconst float GAIN = nope;\n#else\nconst float GAIN = 1.0;\n#endif\n",
    );
    project
        .spvkiln(&format!("build src -o out {flags}"))
        .fails_with(&["g.glslh:3", "in variant new"]);
    project.write(
        "src/lib/g.glslh",
        "const float GAIN = 1.0;\n#ifdef NEWER\n#include \"/dev/null\"\n#endif\n",
    );
    project
        .spvkiln(&format!("build src -o out {flags}"))
        .fails_with(&["g.glslh:3", "not a declared source"]);
}

#[test]
fn hlsl_is_built_through_a_declared_compiler_and_left_out_with_a_warning_without_one() {
    let source = "RWStructuredBuffer<float> t_out : register(u0);\n[numthreads(${4}, 1, 1)] void run(uint3 id : SV_DispatchThreadID) { t_out[id.x] = 1.0; }\n";
    let project = Project::with(&[("fill.hlsl", source), ("t.glsl", &shader(""))]);
    project
        .spvkiln("build . -o out")
        .succeeds()
        .says("left out: this shader needs dxc")
        .says("built 1 variant");
    project.write(
        "fill.yaml",
        "fill:\n  shader_variants: [{NAME: fill, COMPILER: glslc, ENTRY_POINT: run}]\n",
    );
    project
        .spvkiln(&format!(
            "build . -o out --compiler glslc={}",
            tool("vulkan/bin/glslc").display()
        ))
        .succeeds();
    assert_eq!(
        project.variant("fill")["entry_points"],
        json!([{"name": "run", "stage": "compute", "local_size": [4, 1, 1]}])
    );
}

#[test]
fn an_external_compiler_gets_a_clean_environment_and_its_digest_is_in_the_cache_key() {
    let project = Project::with(&[
        ("one/t.glsl", &shader("t_out[0] = 1.0;")),
        ("two/t.glsl", &shader("t_out[0] = 2.0;")),
        ("src/t.frag.slang", ""),
        ("src/u.hlsl", ""),
    ]);
    for folder in ["one", "two"] {
        project
            .spvkiln(&format!("build {folder} -o {folder}/out -O none"))
            .succeeds();
        let (module, log) = (
            project.path(&format!("{folder}/out/spv/t.spv")),
            project.path("log"),
        );
        project.script(
            "fake",
            &format!(
                "echo \"[$XDG_CACHE_HOME] $*\" >> '{}'\nfor last; do :; done\n/bin/cp '{}' \"$last\"",
                log.display(),
                module.display()
            ),
        );
        project
            .spvkiln("build src -o out -O none --compiler slangc=fake --compiler dxc=fake")
            .succeeds()
            .says("(0 cached");
        assert_eq!(
            project.bytes("out/spv/t_frag.spv"),
            std::fs::read(module).unwrap()
        );
    }
    let log = project.read("log");
    assert!(
        log.contains("[] -target spirv -profile spirv_1_3")
            && log.contains("-stage fragment")
            && log.contains("[] -spirv -fspv-target-env=vulkan1.1 -T cs_6_6"),
        "{log}"
    );
}

#[test]
fn an_external_compiler_that_crashes_hangs_or_says_nothing_fails_the_build() {
    let project = Project::with(&[("src/t.slang", "")]);
    let faults = [
        ("kill -SEGV $$", "slangc crashed"),
        ("exit 0", "wrote no module"),
        ("echo no licence; exit 3", "slangc failed: no licence"),
        (
            "for last; do :; done; echo junk > \"$last\"",
            "broken SPIR-V",
        ),
        ("exec /bin/sleep 100", "time limit"),
    ];
    for (body, cause) in faults {
        project.script("fake", body);
        let seconds = if cause == "time limit" { 1 } else { 60 };
        project
            .spvkiln(&format!(
                "build src -o out --compiler slangc=fake --compile-timeout {seconds}"
            ))
            .fails_with(&[cause, "in variant t"]);
    }
}

#[test]
fn each_run_of_a_slow_tool_gets_the_whole_time_limit() {
    let project = Project::with(&[
        ("src/a.glsl", &shader("")),
        ("src/b.glsl", &shader("t_out[0] = 1.0;")),
    ]);
    project.spvkiln("build src -o prebuilt").succeeds();
    // It refuses the two stricter layouts, so it runs three times for each module.
    project.script(
        "fake",
        "/bin/sleep 2; case $* in *scalar*) exit 0 ;; esac; echo too strict; exit 1",
    );
    let tools = "-O none --compiler spirv-val=fake --compile-timeout 5 -j 1";
    project
        .spvkiln(&format!(
            "build prebuilt/spv/a.spv prebuilt/spv/b.spv -o out {tools}"
        ))
        .succeeds();
    for name in ["a", "b"] {
        assert_eq!(
            project.variant(name)["features"],
            json!(["scalarBlockLayout"])
        );
    }
}

#[test]
fn when_the_optimiser_fails_the_module_is_kept_unoptimised_with_a_warning_every_time() {
    let project = Project::with(&[("src/t.glsl", &shader("t_out[0] = 1.0;"))]);
    project.script("fake", "echo cannot cope; exit 1");
    for counts in ["(0 cached", "(1 cached"] {
        let line = format!(
            "build src -o out --env COMPILER=glslc --compiler glslc={} --compiler spirv-opt=fake",
            tool("vulkan/bin/glslc").display()
        );
        project
            .spvkiln(&line)
            .succeeds()
            .says("warning: left unoptimised")
            .says(counts);
    }
    let variant = project.variant("t");
    assert_eq!(
        [&variant["optimization"], &variant["fallback"]],
        [
            &json!("none"),
            &json!({"requested": "performance", "reason": "the optimiser failed: cannot cope"})
        ]
    );
}

#[test]
fn comments_hide_no_include_and_warnings_no_error_of_an_external_compiler() {
    let source = "/* a */ #include \"sub/a.h\" /* b\n*/\n\n#include /* c */ \"/etc/hostname\"\n";
    let project = Project::with(&[("src/t.slang", source), ("src/sub/a.h", "")]);
    let log = "./t.slang(1): warning 15205: harmless\n./t.slang(3): error 30015: the cause";
    project.script(
        "fake",
        &format!(
            "/bin/cp t.slang {}; echo '{log}'; exit 1",
            project.path("seen").display()
        ),
    );
    project
        .spvkiln("build src -o out --compiler slangc=fake")
        .fails_with(&["error: the cause", "t.slang:3"]);
    assert_eq!(
        project.read("seen").trim(),
        "/* a */ #include \"a.h\" /* b\n*/\n\n#error include /* c */ of an undeclared file"
    );
}

#[test]
fn the_values_of_a_wide_switch_are_not_taken_for_ids() {
    let cases: String = (1..30u64)
        .map(|value| format!(" {} %end", value << 32))
        .collect();
    let source = format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n\
         OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\nOpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0\n\
         %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%long = OpTypeInt 64 0\n%short = OpTypeInt 16 0\n%uint = OpTypeInt 32 0\n\
         %zero = OpConstant %uint 0\n%block = OpTypeStruct %short\n%to_block = OpTypePointer StorageBuffer %block\n\
         %to_short = OpTypePointer StorageBuffer %short\n%buffer = OpVariable %to_block StorageBuffer\n\
         %main = OpFunction %void None %signature\n%entry = OpLabel\n%place = OpAccessChain %to_short %buffer %zero\n\
         %small = OpLoad %short %place\n%wide = OpUConvert %long %small\nOpSelectionMerge %end None\nOpSwitch %wide %end{cases}\n\
         %end = OpLabel\nOpReturn\nOpFunctionEnd\n"
    );
    let project = Project::with(&[("t.spvasm", &source)]);
    project.spvkiln("build . -o out -O none").succeeds();
    assert_eq!(
        project.variant("t")["features"],
        json!(["shaderInt64", "storageBuffer16BitAccess"])
    );

    let grouped =
        "OpDecorate %group Binding 0\n%group = OpDecorationGroup\nOpGroupDecorate %group %buffer";
    project.write(
        "t.spvasm",
        source.replace("OpDecorate %buffer Binding 0", grouped),
    );
    project
        .spvkiln("build . -o out")
        .fails_with(&["OpDecorationGroup is not supported"]);
}
