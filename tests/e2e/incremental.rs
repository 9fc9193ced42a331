//! What a build compiles again, and what it may skip: keys over used code, receipts, `--filter` and `--explain`.

use std::fs;
use std::time::Duration;

use crate::project::{Project, assert_same_files, shader, shader_with};

const HEADER: &str = "float twice(float x) { return 2.0 * x; }\n\
    float half_of(float x) { return 0.5 * x; }\n\
    float idle(float x) { return x; }\n";

fn two_callers() -> Project {
    let calling = |name| {
        shader_with(
            "#include \"common.glslh\"\n",
            &format!("t_out[0] = {name}(t_out[1]);"),
        )
    };
    Project::with(&[
        ("src/common.glslh", HEADER),
        ("src/up.glsl", &calling("twice")),
        ("src/down.glsl", &calling("half_of")),
    ])
}

/// Builds once the sources are old enough to be trusted, so that the build leaves a receipt.
fn settle(project: &Project, command: &str) {
    project.spvkiln(command).succeeds();
    std::thread::sleep(Duration::from_millis(50));
    project.spvkiln(command).succeeds();
}

#[test]
fn an_edit_to_a_function_compiles_only_its_callers() {
    let project = two_callers();
    let build = || project.spvkiln("build src -o out --explain").succeeds();
    build().says("compiled up: the cache has no earlier build of it");
    project.edit("src/common.glslh", "2.0", "3.0");
    build()
        .says("compiled up: common.glslh changed")
        .says("(1 cached, 1 compiled)");
    project.edit("src/common.glslh", "return x;", "return -x;");
    build().says("(2 cached, 0 compiled)");
    project.spvkiln("build src -o clean --no-cache").succeeds();
    assert_same_files(&project.files("out"), &project.files("clean"));
    project
        .spvkiln("build src -o out --explain -O none")
        .succeeds()
        .says("compiled down: the options changed");
}

#[test]
fn an_error_or_a_warning_in_uncalled_code_is_reported_at_its_line_every_time() {
    let project = two_callers();
    project.spvkiln("build src -o out").succeeds();
    project.edit("src/common.glslh", "return x;", "return y;");
    for _ in 0..2 {
        project
            .spvkiln("build src -o out")
            .fails_with(&["undeclared identifier", "common.glslh:3"]);
    }
    project.edit(
        "src/common.glslh",
        "return y;",
        "[[unheard_of]] if (x > 0) x = 1; return x;",
    );
    project.edit(
        "src/common.glslh",
        "float twice",
        "#extension GL_EXT_control_flow_attributes : enable\nfloat twice",
    );
    for _ in 0..2 {
        project
            .spvkiln("build src -o out")
            .succeeds()
            .says("common.glslh:4");
    }
}

#[test]
fn an_uncalled_function_that_one_variant_breaks_fails_that_variant() {
    let declarations = "const int SIZE = ${N};\nfloat idle() { float a[SIZE]; return a[2]; }\n";
    let entry = "t: {generate_variant_forall: {N: [VALUE: 4, VALUE: 2, VALUE: 3]}}";
    let project = Project::with(&[
        ("s/t.glsl", &shader_with(declarations, "")),
        ("s/t.yaml", entry),
    ]);
    let run =
        project
            .spvkiln("build s -o out -j 1")
            .fails_with(&["out of range", "t.glsl:5", "t_2"]);
    assert!(!run.stderr.contains("t_3"), "{}", run.stderr);
}

#[test]
fn a_build_with_nothing_to_do_reads_no_entry_but_its_receipt_and_repeats_its_warnings() {
    let project = two_callers();
    let command = "build src -o out -D UNREAD";
    settle(&project, command);
    // The entries of modules hold the magic number of SPIR-V.
    for (name, bytes) in project.files(".cache") {
        if bytes.windows(4).any(|word| word == [3, 2, 0x23, 7]) {
            fs::remove_file(project.path(".cache").join(name)).unwrap();
        }
    }
    project
        .spvkiln(command)
        .succeeds()
        .says("(2 cached, 0 compiled)")
        .says("nothing reads `-D UNREAD`");
    project.write("src/common.glslh", HEADER);
    project
        .spvkiln(&format!("{command} --explain"))
        .succeeds()
        .says("compiled up: the cache no longer holds its module");
}

#[test]
fn no_change_hides_behind_a_receipt() {
    let project = two_callers();
    project.write("inc/far.glslh", "const float FAR = 1.0;\n");
    project.write("inc/other", "const float FAR = 5.0;\n");
    project.write(
        "src/deep/far.glsl",
        shader_with("#include \"far.glslh\"\n", "t_out[0] = FAR * ${K};"),
    );
    project.write("p.py", "K = 1.0\n");
    project.write("flags", "-O\nnone\n");
    let flags = "src -I inc --prelude p.py @flags --registry c";
    let changes = [
        // The size and the time of modification stay as they were.
        "cp -p src/common.glslh old; sed s/2.0/4.0/ old >src/common.glslh; touch -r old src/common.glslh",
        "sed -i s/1.0/2.0/ p.py",
        "sed -i s/none/size/ flags",
        "ln -sf other inc/far.glslh",
        "echo 'const float FAR = 7.0;' >src/deep/far.glslh",
        "cp src/up.glsl src/deep/again.glsl",
        "rm src/down.glsl",
        "printf X | dd of=out/spv/up.spv bs=1 seek=40 conv=notrunc",
        "rm out/spv/up.spv",
        "rm out/shaders.c",
        "rm -r out",
    ];
    for change in changes {
        settle(&project, &format!("build {flags} -o out"));
        let script = format!(
            "{change}; spvkiln build {flags} -o out; rm -rf clean; spvkiln build {flags} -o clean --no-cache"
        );
        project.shell(&script).succeeds();
        assert_same_files(&project.files("out"), &project.files("clean"));
    }
}

#[test]
fn a_filter_builds_only_its_variants_and_runs_no_other_template() {
    let entry = "t: {generate_variant_forall: {N: [VALUE: 0, VALUE: 1, VALUE: 2]}}";
    let project = Project::with(&[
        ("s/t.glsl", &shader("t_out[0] = ${6 // N};")),
        ("s/t.yaml", entry),
        ("s/broken.glsl", &shader("nonsense")),
    ]);
    project
        .spvkiln("build s -o out --filter t_1 --filter *_2")
        .succeeds();
    assert_eq!(project.variant_names(), ["t_1", "t_2"]);
    project
        .spvkiln("build s -o out --filter t_0")
        .fails_with(&["t.glsl:5"]);
    project
        .spvkiln("build s -o out --filter t_11")
        .fails_with(&["--filter t_11 matches no variant"]);
}

#[test]
fn an_error_inside_a_macro_shows_its_expansion_its_definition_and_the_parameters_that_it_used() {
    let entry = "t:\n  define_parameters: true\n  parameter_names_with_default_values: {TYPE: flaot, OTHER: 3, UNSET: null}\n  shader_variants: [NAME: t]\n";
    let project = Project::with(&[
        (
            "s/h.glslh",
            "// Reads one value.\n#define LOAD(i) TYPE(t_out[i])\n",
        ),
        (
            "s/t.glsl",
            &shader_with(
                "#include \"h.glslh\"\n",
                "t_out[OTHER] = 0;\nt_out[0] = LOAD(1);",
            ),
        ),
        ("s/t.yaml", entry),
    ]);
    project.spvkiln("build s -o out").fails_with(&[
        "t.glsl:7",
        "the line expands to: t_out[0] = flaot(t_out[1]);",
        "h.glslh:2",
        "`LOAD` is defined here",
        "t (TYPE=flaot)",
    ]);
}

#[test]
fn structs_that_double_at_each_level_are_refused_before_the_compiler_sees_them() {
    let level = |n: u32| format!("struct S{n} {{ S{0} a, b; }};\n", n - 1);
    let structs = String::from_iter((1..60).map(level));
    let declarations = format!("struct S0 {{ float x; }};\n{structs}shared S59 all;\n");
    let project = Project::with(&[("t.glsl", &shader_with(&declarations, ""))]);
    for command in ["build t.glsl -o out", "build t.glsl -o out -g"] {
        project.spvkiln(command).fails_with(&[
            "the struct `S16` is over the limit of 100000 members",
            "t.glsl:20",
        ]);
    }
}
