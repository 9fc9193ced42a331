//! Ordinary input builds, with no shader edited.

use crate::project::{Project, SPVKILN, dist, run, shader, shader_with};

const EMPTY: &str = "#version 450\nvoid main() {}\n";

#[test]
fn a_warning_of_glslang_is_a_warning_but_to_the_drop_in() {
    let tinted =
        "#version 450\nlayout(location = 0) out mediump vec4 c;\nvoid main() { c = vec4(1); }\n";
    let project = Project::with(&[
        ("s/guard.glsl", &shader_with("#define __GUARD__\n", "")),
        ("tinted.frag", tinted),
    ]);
    // The second comes from the cache.
    for _ in 0..2 {
        project
            .spvkiln("build s -o out")
            .succeeds()
            .says("warning: ")
            .says("s/guard.glsl:4");
    }
    project
        .spvkiln("build s -o out --deny-warnings")
        .fails_with(&["consecutive underscores"]);
    let drop_in = project.spvkiln("gen-vulkan-spv --host executorch -i s -o generated");
    drop_in.fails_with(&["error: ", "s/guard.glsl:4"]);
    project
        .spvkiln("build tinted.frag -o out")
        .succeeds()
        .says("e.g.: \"precision mediump int;");
}

#[test]
fn a_shader_with_no_version_takes_that_of_the_flag_or_of_a_forced_header() {
    let project = Project::with(&[
        (
            "s/body.comp",
            "#include \"part.glsl\"\nvoid main() { v = VALUE; }\n",
        ),
        (
            "s/part.glsl",
            "layout(binding = 0) buffer Out { int v; };\n",
        ),
        (
            "s/own.comp",
            "#version 460\n#if __VERSION__ != 460\n#error\n#endif\nvoid main() {}\n",
        ),
        (
            "first.glslh",
            "// For all.\n#version 450 core // or later\n#define VALUE __VERSION__\n",
        ),
    ]);
    project
        .spvkiln("build s -o out -D VALUE=1")
        .fails_with(&["no `#version` line", "--std 450"]);
    project
        .spvkiln("build s -o out -D VALUE=450 --std 450core --deny-warnings")
        .succeeds();
    assert_eq!(project.variant_names(), ["body", "own"]);
    assert_eq!(project.variant("body")["options"]["std"], "450 core");
    assert!(project.variant("own")["options"].get("std").is_none());
    let module = project.bytes("out/spv/body.spv");
    project
        .spvkiln("build s -o out --force-include first.glslh --deny-warnings")
        .succeeds();
    assert_eq!(project.bytes("out/spv/body.spv"), module);

    project
        .spvkiln("build s -o out --std 450")
        .fails_with(&["s/body.comp:2:"]);
    project
        .spvkiln("build s/own.comp -o out --std 310es")
        .succeeds()
        .says("nothing reads --std");
    project
        .spvkiln("build s -o out --std new")
        .exits(2)
        .says("310es");
}

#[test]
fn a_dollar_in_the_comments_of_a_plain_shader_is_text() {
    for comment in [
        "/*\n$Id: k.comp 7 $\n*/",
        "// made by ${PROJECT}",
        "// costs ${",
    ] {
        let project = Project::with(&[("k.comp", &shader_with(&format!("{comment}\n"), ""))]);
        project
            .spvkiln("build k.comp -o out --deny-warnings")
            .succeeds();
        project.write("k.yaml", "k: {generate_variant_forall: {N: [1, 2]}}");
        project
            .spvkiln("build . -o out")
            .fails_with(&["k.comp:", "writes a dollar sign"]);
    }
}

#[test]
fn names_go_on_past_a_dot_where_they_would_be_the_same() {
    let named = shader("// ${NAME}");
    let project = Project::with(&[
        ("s/blur.h.comp", &named),
        ("s/blur.v.comp", &named),
        ("s/blur.comp", &named),
        (
            "s/edge.fine.comp",
            &shader_with("#include \"edge.glsl\"\n", ""),
        ),
        ("s/edge.glsl", ""),
    ]);
    project.spvkiln("build s -o out --deny-warnings").succeeds();
    assert_eq!(
        project.variant_names(),
        ["blur", "blur_h", "blur_v", "edge"]
    );
    project.write(
        "s/v.yaml",
        "blur_h: {debug_info: names}\nblur.v.comp: {debug_info: source}\n",
    );
    project.spvkiln("expand s -o text").succeeds();
    assert!(project.read("text/blur_h.glsl").contains("// blur_h\n"));
    assert!(project.read("text/blur_v.glsl").contains("// blur_v\n"));
}

#[test]
fn the_header_of_a_shader_that_is_switched_off_stays_a_header() {
    for header in ["common.glsl", "off.glsl"] {
        let project = Project::with(&[
            ("on.comp", EMPTY),
            (
                "off.comp",
                &shader_with(&format!("#include \"{header}\"\n"), ""),
            ),
            (header, "const int N = 1;\n"),
            ("v.yaml", "off.comp: {shader_variants: []}\n"),
        ]);
        project.spvkiln("build . -o out --deny-warnings").succeeds();
        assert_eq!(project.variant_names(), ["on"]);
    }
}

#[test]
fn a_tensor_is_a_kind_of_descriptor() {
    let declarations = "#extension GL_ARM_tensors : require\nlayout(binding = 1) uniform tensorARM<int, 2> grid;\n";
    let project = Project::with(&[(
        "k.comp",
        &shader_with(declarations, "tensorWriteARM(grid, uint[](0, 1), 5);"),
    )]);
    project
        .spvkiln("build k.comp -o out --target-env vulkan1.3 --registry c")
        .succeeds();
    assert_eq!(project.variant("k")["bindings"][1]["type"], "tensor");
    assert!(project.read("out/shaders.c").contains("1000460000"));
}

#[test]
fn a_data_graph_among_the_shaders_is_left_out() {
    let graph = "OpCapability GraphARM\nOpGraphEntryPointARM %graph \"main\"\n";
    let project = Project::with(&[("k.comp", EMPTY), ("network.spvasm", graph)]);
    project
        .spvkiln("build . -o out")
        .succeeds()
        .says("left out: this is a data graph");
    assert_eq!(project.variant_names(), ["k"]);
}

#[test]
fn vulkan_1_4_gives_a_fragment_shader_sixteen_things_to_write() {
    let text = "#version 450\nlayout(binding = 0) buffer A { float a; } stores[3];\n\
        layout(location = 0) out vec4 near;\nlayout(location = 1) out vec4 far;\nvoid main() { stores[2].a = 1; }\n";
    let project = Project::with(&[("k.frag", text)]);
    project
        .spvkiln("build k.frag -o out --profile vulkan1.4")
        .succeeds();
    let older = project.spvkiln("build k.frag -o out --profile vulkan1.3");
    older.fails_with(&["maxFragmentCombinedOutputResources"]);
}

#[test]
fn a_template_runs_in_a_root_that_holds_nothing_else() {
    let project = Project::with(&[("root/s/k.comp", &shader("t_out[0] = ${len({'a', 'b'})};"))]);
    std::fs::copy(dist().join("spvkiln"), project.path("root/spvkiln")).unwrap();
    let build = "unshare --map-root-user chroot root /spvkiln build /s -o /out --no-cache";
    project
        .shell(&format!("PATH=$PATH:/usr/sbin {build}"))
        .succeeds();
}

/// The build is stopped for longer than either limit, as it would be on a machine with far too much to do.
#[test]
fn time_limits_count_only_processor_time() {
    let slow = shader("t_out[0] = ${sum(range(3_000_000)) + sum(i for i in range(300_000))}.0;");
    let project = Project::with(&[("k.comp", &slow)]);
    let script = format!(
        "setsid {SPVKILN:?} build k.comp -o out --compile-timeout 5 --deny-warnings & build=$!
         until pgrep -s $build -f internal-worker >/dev/null; do sleep 0.01; done
         sleep 0.15; pkill -STOP -s $build; sleep 8; pkill -CONT -s $build; wait $build"
    );
    run(project.command("bash").args(["-c", &script])).succeeds();
}

#[test]
fn one_bad_file_hides_no_other() {
    let deep = shader("float a = t_out[1];\nt_out[0] = ${'+'.join(['a'] * 2000000)};");
    let project = Project::with(&[
        ("a_template.comp", &shader("${MISSING}")),
        ("b_crash.comp", &deep),
        ("c_compiler.comp", &shader("missing();")),
        (
            "d_validator.spvasm",
            "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n",
        ),
        ("e_good.comp", EMPTY),
    ]);
    for command in ["build . -o out -j 1 --no-cache", "check . -j 1"] {
        let places = [
            "a_template.comp:5",
            "b_crash.comp",
            "c_compiler.comp:5",
            "d_validator.spvasm",
        ];
        project
            .spvkiln(command)
            .fails_with(&places)
            .says("4 errors in 4 files");
    }
}
