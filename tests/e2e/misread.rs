//! Input that could be taken for something else is read as it was meant, or refused.

use crate::project::{Project, shader, shader_with};

const EMPTY: &str = "#version 450\nvoid main() {}\n";

#[test]
fn a_variant_file_is_not_passed_over_for_a_misspelt_key() {
    let project = Project::with(&[
        ("gain.comp", EMPTY),
        ("settings.yaml", "gian: {defines: {GAIN: 7}}\n"),
    ]);
    project
        .spvkiln("build . -o out")
        .fails_with(&["settings.yaml:1", "did you mean `gain`?"]);
    project.write("settings.yaml", "amplifier: {defines: {GAIN: 7}}\n");
    project
        .spvkiln("build . -o out")
        .succeeds()
        .says("no template named `amplifier`");
    project.write("settings.yaml", "deploy: {stage: last, script: [make]}\n");
    project.spvkiln("build . -o out --deny-warnings").succeeds();
}

#[test]
fn a_binding_that_is_both_one_descriptor_and_an_array_is_reported_and_gets_the_arrays_count() {
    let both = "layout(binding = 0) buffer Pair { float v[]; } pair[2];\n";
    let project = Project::with(&[
        ("k.comp", &shader_with(both, "t_out[0] = pair[1].v[0];")),
        ("count.txt.tera", "{{ variants[0].bindings[0].count }}"),
    ]);
    let build = project
        .spvkiln("build k.comp -o out --registry-template count.txt.tera")
        .succeeds();
    build
        .says("the storage buffer `t_out`")
        .says("the array of storage buffers `pair`");
    assert_eq!(project.read("out/count.txt"), "2\n");
}

#[test]
fn two_variants_cannot_share_a_key_of_a_registry() {
    let project = Project::with(&[
        (
            "k.comp",
            &shader_with(
                "/*\n * REGISTER_FOR = ('add', ['catchall'])\n */\n",
                "t_out[0] = ${N};",
            ),
        ),
        ("k.yaml", "k: {generate_variant_forall: {N: [1, 2]}}"),
    ]);
    for kind in ["c", "pytorch"] {
        let build = project.spvkiln(&format!("build . -o out --registry {kind}"));
        build.fails_with(&["2 variants register", "k_1", "`add`", "`catchall`"]);
    }
}

#[test]
fn a_host_type_holds_no_array_whose_length_the_host_chooses() {
    let blocks = "layout(constant_id = 0) const int N = 2;\n\
        layout(binding = 1) uniform Last { vec4 gain; vec4 taps[N]; } last;\n\
        layout(binding = 2) uniform First { vec4 taps[N]; vec4 gain; } first;\n";
    let project = Project::with(&[(
        "s/k.comp",
        &shader_with(blocks, "t_out[0] = last.taps[0].x + first.gain.x;"),
    )]);
    let compiles = |assertions: &str| {
        project.spvkiln("build s -o out --registry cpp").succeeds();
        project.write(
            "host.cpp",
            format!(
                "#include \"out/shaders.hpp\"\nusing namespace shaders::layouts::k;\n{assertions}"
            ),
        );
        project
            .shell("c++ -std=c++17 -fsyntax-only host.cpp")
            .status
            == Some(0)
    };
    let open = "static_assert(sizeof(LastBlock) == 16 && sizeof(LastElement) == 16);";
    assert!(compiles(open));
    assert!(!compiles("FirstBlock block;"));
    project.write("s/k.yaml", "k: {spec_constants: [{N: 2}, {N: 4}]}");
    assert!(compiles(open));
    project.write("s/k.yaml", "k: {spec_constants: {N: 2}}");
    assert!(compiles(
        "static_assert(sizeof(LastBlock) == 48 && sizeof(FirstBlock) == 48);"
    ));
}

#[test]
fn a_large_entry_of_the_cache_is_kept_and_pushes_out_no_other() {
    let padded = shader_with(
        "$for line in range(100):\n  // ${N} ${'padding ' * 8}\n",
        "t_out[0] = ${N};",
    );
    let project = Project::with(&[
        ("k.comp", &padded),
        (
            "k.yaml",
            "k: {generate_variant_forall: {N: [{RANGE: [1, 200]}]}}",
        ),
    ]);
    // The template's expansion is several times a shard's share of this.
    let build = "build . -o out -O none --cache-size 64 --trace trace.json";
    project.spvkiln(build).succeeds().says("200 compiled");
    assert!(project.read("trace.json").contains("k.comp"));
    for _ in 0..2 {
        project
            .spvkiln(build)
            .succeeds()
            .says("200 cached, 0 compiled");
        assert!(!project.read("trace.json").contains("k.comp"));
    }
}

#[test]
fn a_depfile_with_a_path_that_a_tool_would_misread_never_leaves_a_stale_output() {
    for (folder, warning) in [
        ("a;b", "Make and Ninja"),
        ("a|b", "Make and Ninja"),
        ("a&b", "Ninja"),
        ("a=b", ""),
    ] {
        let source = format!("{folder}/k.comp");
        let command = format!(
            "spvkiln build '{folder}' -o out --depfile out.d --depfile-target stamp && touch stamp"
        );
        let project = Project::with(&[
            (&source, &shader("t_out[0] = 1;")),
            (
                "Makefile",
                &format!("stamp:\n\t{command}\n-include out.d\n"),
            ),
            (
                "build.ninja",
                &format!("rule k\n  command = {command}\n  depfile = out.d\nbuild stamp: k\n"),
            ),
        ]);
        let first = project.shell("make").succeeds();
        assert_eq!(
            first
                .stderr
                .contains(&format!("warning: {warning} would misread")),
            !warning.is_empty()
        );
        for (value, tool) in [(2, "make"), (3, "ninja"), (4, "ninja")] {
            let before = project.bytes("out/spv/k.spv");
            project.shell("touch -d '1 minute ago' stamp").succeeds();
            project.write(&source, shader(&format!("t_out[0] = {value};")));
            project.shell(tool).succeeds();
            assert_ne!(
                project.bytes("out/spv/k.spv"),
                before,
                "{tool} with {folder}"
            );
        }
    }
}

#[test]
fn a_file_that_a_compilers_argument_names_is_read_at_every_build() {
    let glslc = crate::project::tool("vulkan/bin/glslc");
    let project = Project::with(&[
        ("k.comp", &shader("t_out[0] = VALUE;")),
        ("flags", "-DVALUE=1"),
    ]);
    let build = format!(
        "build k.comp -o out --env COMPILER=glslc --compiler glslc=wrapper --compiler-arg glslc={}",
        project.path("flags").display()
    );
    project.script("wrapper", &format!("for word; do shift; case $word in */flags) read -r word <\"$word\";; esac; set -- \"$@\" \"$word\"; done\nexec {glslc:?} \"$@\""));
    project.spvkiln(&build).succeeds();
    let before = project.bytes("out/spv/k.spv");
    project.write("flags", "-DVALUE=2");
    project.spvkiln(&build).succeeds();
    assert_ne!(project.bytes("out/spv/k.spv"), before);
}

fn imported(commands: &str) -> (Project, crate::project::Run) {
    let project = Project::with(&[
        ("s/k.comp", EMPTY),
        ("s/j.comp", EMPTY),
        ("commands", commands),
    ]);
    let run = project.spvkiln("import commands -o s/v.yaml");
    (project, run)
}

#[test]
fn import_reads_commands_as_they_were_meant() {
    let database = r#"[{"directory": ".", "command": "cc -c glslc.c -o glslc.o"},
        {"directory": ".", "arguments": ["ccache", "glslc", "s/k.comp", "-o", "a.spv"]},
        {"directory": ".", "command": "cd s && cmake -E env A=b /sdk/glslc j.comp -o b.spv"}]"#;
    for commands in [
        "C:\\sdk\\glslc.exe s\\k.comp -o spv\\a.spv\r\nglslc \".\\s\\j.comp\" ^\r\n -o ..\\b.spv\r\n",
        "glslc s/k.comp -o a.spv;\nglslc s/j.comp -o b.spv;",
        "glslc s/k.comp -o a.spv&&ccache glslc s/j.comp -o b.spv",
        database,
    ] {
        let (project, run) = imported(commands);
        run.succeeds();
        project.spvkiln("build s -o out --deny-warnings").succeeds();
        assert_eq!(project.variant_names(), ["a", "b"], "{commands}");
    }
    imported("glslc s/gone.comp -o a.spv")
        .1
        .fails_with(&["commands:1", "there is no file s/gone.comp"]);
    imported("glslc s/k.comp -o a.spv>log")
        .1
        .fails_with(&["commands:1", "`>`"]);
    imported("glslc -std=310es s/k.comp -o a.spv")
        .1
        .succeeds()
        .says("--std 310es");
}

#[test]
fn import_replaces_no_file_that_someone_has_edited() {
    let (project, run) = imported("glslc s/k.comp -o a.spv");
    run.succeeds();
    project.spvkiln("import commands -o s/v.yaml").succeeds();
    project.edit("s/v.yaml", "NAME: a", "NAME: better");
    project
        .spvkiln("import commands -o s/v.yaml")
        .fails_with(&["s/v.yaml", "there already"]);
    assert!(project.read("s/v.yaml").contains("better"));
}

#[test]
fn the_level_reaches_imported_variants_and_is_reported_if_it_reaches_none() {
    let (project, _) =
        imported("glslc -O s/k.comp -o a.spv\nglslc s/k.comp -o b.spv\nglslc s/k.comp -o c.spv");
    for flag in ["-O fast", "--env OPTIMIZE=fast"] {
        project
            .spvkiln(&format!("build s -o out --deny-warnings {flag}"))
            .succeeds();
        assert_eq!(project.variant("a")["optimization"], "fast");
        assert_eq!(project.variant("b")["optimization"], "none");
    }
    let (project, _) = imported("glslc s/k.comp -o a.spv");
    for (flag, name) in [
        ("-O fast", "-O"),
        ("--env OPTIMIZE=fast", "--env OPTIMIZE"),
        ("--target-env vulkan1.3", "--target-env"),
    ] {
        let build = project.spvkiln(&format!("build s -o out --deny-warnings {flag}"));
        build.fails_with(&[&format!("nothing reads `{name}`")]);
    }
}
