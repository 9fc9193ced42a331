//! `-D` and `--force-include`.

use crate::project::{Project, run, shader, tool};

#[test]
fn a_macro_gives_the_module_that_writing_it_out_gives() {
    let project = Project::with(&[
        (
            "by_flags/t.glsl",
            &shader("#ifdef EMPTY\nt_out[EMPTY 0] = TWICE(VALUE);\n#endif"),
        ),
        ("by_hand/t.glsl", &shader("t_out[0] = 2.0 * 1.5;")),
    ]);
    project.spvkiln("build by_hand -o expected").succeeds();
    for compiler in [
        String::new(),
        format!(
            "--env COMPILER=glslc --compiler glslc={:?}",
            tool("vulkan/bin/glslc")
        ),
    ] {
        let flags = "-D VALUE=7 -DEMPTY -D 'TWICE(x)=2.0 * x' -DVALUE=1.5";
        project
            .shell(&format!(
                "spvkiln build by_flags -o out --deny-warnings {flags} {compiler}"
            ))
            .succeeds();
        project
            .spvkiln("diff out/spv/t.spv expected/spv/t.spv")
            .succeeds();
    }
}

#[test]
fn a_changed_macro_is_compiled_again_and_the_lock_file_names_it() {
    let project = Project::with(&[("t.glsl", &shader("t_out[0] = VALUE;"))]);
    project
        .shell("spvkiln build t.glsl -o out -D VALUE=1; spvkiln verify out --lock l.lock --update")
        .succeeds();
    project
        .spvkiln("build t.glsl -o out -D VALUE=2")
        .succeeds()
        .says("1 compiled");
    assert_eq!(project.variant("t")["options"]["defines"]["VALUE"], "2");
    project
        .spvkiln("verify out --lock l.lock")
        .fails_with(&["option define.VALUE was \"1\", is \"2\""]);
}

#[test]
fn a_variants_own_macro_wins() {
    let entry =
        "t: {define_parameters: true, generate_variant_forall: {N: [VALUE: 5, VALUE: null]}}";
    let project = Project::with(&[
        ("s/t.glsl", &shader("#ifdef N\n#endif")),
        ("s/t.yaml", entry),
    ]);
    project.spvkiln("expand s -o out -D N=1").succeeds();
    assert!(
        project
            .read("out/t_5.glsl")
            .starts_with("#version 450\n#define N 5\nlayout")
    );
    assert!(
        project
            .read("out/t_None.glsl")
            .starts_with("#version 450\nlayout")
    );
}

#[test]
fn what_is_no_macro_is_refused() {
    let project = Project::with(&[("t.glsl", &shader(""))]);
    for flag in ["1A=2", "=2", "A-B", "'A=1\\'", "'A=1\n#define B'"] {
        project
            .shell(&format!("spvkiln build t.glsl -o out -D {flag}"))
            .exits(2)
            .says("macro");
    }
}

#[test]
fn forced_headers_are_read_in_order_after_the_version_and_the_macros() {
    let project = Project::with(&[
        (
            "s/t.glsl",
            &format!(
                "// A licence.\n{}",
                shader("#include \"first.h\"\nt_out[0] = second() + own;")
            ),
        ),
        ("s/first.h", "float own = 4;\n"),
        ("s/second.glsl", "float second() { return first * 2; }\n"),
        (
            "far/first.h",
            "#include \"beside.h\"\nconst float first = BASE + beside;\n",
        ),
        ("far/beside.h", "const float beside = ${1 + 1};\n"),
        (
            "s/t.test.yaml",
            "- {name: adds, variants: t, expect: {t_out: [10]}}",
        ),
    ]);
    let build = "build s -o out --force-include far/first.h --force-include s/second.glsl -D BASE=1 --deny-warnings --depfile d";
    project.spvkiln(build).succeeds().says("built 1 variant");
    project.spvkiln("test out --cases s").succeeds();
    assert!(project.read("d").contains("far/beside.h"));
    assert_eq!(
        project.variant("t")["options"]["force_include"],
        serde_json::json!(["first.h", "second.glsl"])
    );

    project.write("s/second.glsl", "float second() {\n  return frist;\n}\n");
    project.spvkiln(build).fails_with(&["s/second.glsl:2"]);
    project.write("s/second.glsl", "");
    project.spvkiln(build).fails_with(&["s/t.glsl:7"]);
    project
        .spvkiln("build s -o out --force-include none.h")
        .fails_with(&["cannot read none.h"]);
    project
        .spvkiln("build s -o out --force-include far")
        .fails_with(&["is not one header"]);
}

#[test]
fn another_compiler_reads_what_expand_writes() {
    let project = Project::with(&[
        ("t.comp", &shader("t_out[0] = given;")),
        ("far/p.h", "const float given = N;\n"),
    ]);
    project
        .spvkiln("expand t.comp -o out --force-include far/p.h -D N=3")
        .succeeds();
    run(project
        .command(tool("vulkan/bin/glslc"))
        .args(["-fshader-stage=comp", "out/t.glsl"]))
    .succeeds();
}
