//! Every input is used or reported, and a sound tree draws no warning.

use crate::project::{Project, shader, shader_with, tool};

/// Builds `t.glsl` and `t.yaml`, and holds the one warning to `texts`.
#[track_caller]
fn warns(template: &str, entry: &str, flags: &str, texts: &[&str]) {
    let project = project(template, entry);
    let outcome = project
        .shell(&format!("spvkiln build s -o out {flags}"))
        .succeeds();
    assert_eq!(
        outcome.stderr.matches("warning: ").count(),
        1,
        "{}",
        outcome.stderr
    );
    texts
        .iter()
        .fold(outcome, |outcome, text| outcome.says(text));
    // From the cache this time.
    project
        .shell(&format!(
            "spvkiln build s -o denied --deny-warnings {flags}"
        ))
        .fails_with(texts)
        .says("drew 1 warning");
    assert!(!project.path("denied").exists());
}

#[track_caller]
fn is_refused(template: &str, entry: &str, flags: &str, texts: &[&str]) {
    project(template, entry)
        .shell(&format!("spvkiln build s -o out {flags}"))
        .fails_with(texts);
}

#[track_caller]
fn is_quiet(template: &str, entry: &str, flags: &str) {
    project(template, entry)
        .shell(&format!("spvkiln build s -o out --deny-warnings {flags}"))
        .succeeds();
}

fn project(template: &str, entry: &str) -> Project {
    Project::with(&[
        ("s/t.glsl", template),
        (
            "s/t.yaml",
            &format!("t:\n  {}\n", entry.replace('\n', "\n  ")),
        ),
        ("s/h.glslh", "#if DEEP\n#endif\n"),
        ("p.py", "def width():\n    return WIDTH\n"),
        (
            "q.json",
            r#"{"capabilities": {"c": {"features": {"VkNew": {"warpDrive": false}}}}, "profiles": {"p": {"api-version": "1.1.0", "capabilities": ["c"]}}}"#,
        ),
    ])
}

fn axis(name: &str) -> String {
    format!("generate_variant_forall: {{{name}: [VALUE: 1, VALUE: 2]}}")
}

fn defaults(pairs: &str) -> String {
    format!("parameter_names_with_default_values: {{{pairs}}}")
}

#[test]
fn an_axis_that_nothing_reads_is_reported_with_its_likely_cause() {
    let entry = format!("{}\n{}", defaults("WIDTH: 1"), axis("WIDHT"));
    warns(
        &shader("t_out[0] = ${WIDTH};"),
        &entry,
        "",
        &["axis `WIDHT`", "t.yaml:3", "did you mean `WIDTH`?"],
    );
    warns(
        &shader("#if FAST\n#endif"),
        &axis("FAST"),
        "",
        &["axis `FAST`", "define_parameters"],
    );
    warns(
        &shader("#ifdef FAST\n#endif"),
        &defaults("FAST: 1"),
        "",
        &["parameter `FAST`", "define_parameters"],
    );
    warns(
        &shader("#if FAST\n#endif // FSAT"),
        &(axis("FSAT") + "\ndefine_parameters: true"),
        "",
        &["did you mean `FAST`?"],
    );
    warns(
        &shader("t_out[0] = ${locals().get('UNROLL', 1)};"),
        &axis("UNROL"),
        "",
        &["did you mean `UNROLL`?"],
    );
    let pair = "generate_variant_forall: {combination: {parameter_names: [A, B2], combos: [parameter_values: [1, 2]]}}";
    warns(&shader("t_out[0] = ${A};"), pair, "", &["axis `B2`"]);
}

#[test]
fn an_axis_may_be_read_in_any_way() {
    let macros = |name: &str| axis(name) + "\ndefine_parameters: true";
    is_quiet(&shader(""), &defaults("UNREAD: 1, DTYPE: float"), "");
    is_quiet(&shader(""), &(axis("N") + "\nskip_if: N == 1"), "");
    is_quiet(&shader(""), &axis("SUBGROUP_SIZE"), "");
    is_quiet(&shader("${macro_define('N')}"), &axis("N"), "");
    is_quiet(
        &shader("t_out[0] = ${width()};"),
        &axis("WIDTH"),
        "--prelude p.py",
    );
    is_quiet(
        &shader("t_out[0] = ${globals()['WID' + 'TH']};"),
        &axis("WIDTH"),
        "",
    );
    is_quiet(&shader("// ${FORMAT}"), &axis("DTYPE"), "");
    is_quiet(
        &shader("// ${PRECISION}"),
        &axis("IN_DTYPE"),
        "--auto-use-mediump",
    );
    is_quiet(&shader("#include \"h.glslh\""), &macros("DEEP"), "");
    is_quiet(
        &shader("#define SIZE(x) SIZE_##x\nt_out[0] = SIZE(X);"),
        &macros("SIZE_X"),
        "",
    );
    let tera = Project::with(&[
        ("t.glsl.tera", &shader("t_out[0] = {{ N }};")),
        ("t.yaml", &format!("t: {{{}}}", axis("N"))),
    ]);
    tera.spvkiln("build . -o .out --deny-warnings").succeeds();
}

#[test]
fn a_near_miss_of_a_built_in_parameter_is_reported() {
    for (wrong, right) in [
        ("OPTIMISE", "OPTIMIZE"),
        ("VK_VERSON", "VK_VERSION"),
        ("subgroup_size", "SUBGROUP_SIZE"),
    ] {
        warns(
            &shader(""),
            &defaults(&format!("{wrong}: 1")),
            "",
            &[&format!("did you mean `{right}`?"), "t.yaml:2"],
        );
    }
    warns(
        &shader(""),
        "",
        "--env PRECISON=mediump",
        &["did you mean `PRECISION`?"],
    );
    is_quiet(
        &shader("// ${OPTIMIZED}"),
        &defaults("OPTIMIZED: 1, NAMES: 2, FORMULA: 3"),
        "",
    );
}

#[test]
fn a_flag_that_nothing_reads_is_reported() {
    let tests_macro = shader("#ifdef FAST\n#endif");
    warns(
        &tests_macro,
        "define_parameters: true",
        "--env FAST=1",
        &["--env FAST", "-D FAST=VALUE"],
    );
    warns(
        &shader("// ${N}"),
        &defaults("N: 1"),
        "--env N=2",
        &["--env N", "which wins"],
    );
    warns(
        &tests_macro,
        "",
        "-D FSAT",
        &["-D FSAT", "did you mean `FAST`?"],
    );
    warns(
        &shader(""),
        "",
        "-D OPTIMIZE=none",
        &["--env OPTIMIZE=VALUE"],
    );
    let validator = format!("--compiler spirv-val={:?}", tool("vulkan/bin/spirv-val"));
    for (flags, text) in [
        ("--auto-use-mediump", "nothing reads --auto-use-mediump"),
        ("--replace-u16vecn", "nothing reads --replace-u16vecn"),
        ("--prelude p.py", "nothing reads --prelude p.py"),
        ("--name kernels", "nothing reads --name"),
        (
            "--storage embed --registry executorch",
            "nothing reads --storage",
        ),
        (
            "--data-files 2 --registry rust",
            "nothing reads --data-files",
        ),
        ("--no-cache --cache-size 9", "--cache-size has no effect"),
        ("--compiler dxc=p.py", "dxc is declared, but no variant"),
        (&validator, "spirv-val is declared, but no variant"),
    ] {
        warns(&shader(""), "", flags, &[text]);
    }
    is_quiet(
        &shader("#ifdef FAST\n#endif // ${N}"),
        "",
        "-D FAST --env N=1 --env OPTIMIZE=none --registry c --name k --data-files 1",
    );
}

#[test]
fn a_condition_that_the_preprocessor_misreads_is_an_error() {
    let values = defaults("FAST: true, DTYPE: half");
    is_refused(
        &shader("#if ${FAST}\n#endif"),
        &values,
        "",
        &["`#if True` is false", "t.glsl:5"],
    );
    is_refused(
        &shader("#define DEEP ${FAST}\n#include \"h.glslh\""),
        &values,
        "",
        &["`#if True` is false", "h.glslh:1"],
    );
    is_refused(
        &shader("#if 0\n#elif 1 && !FAST\n#endif"),
        "",
        "-D FAST=true",
        &["`#if true` is false"],
    );
    is_refused(
        &shader("#if ${DTYPE} == float\n#endif"),
        &values,
        "",
        &["finds `half` and `float` equal"],
    );
    warns(
        &shader("#define T half\n#if T == float\n#endif"),
        "",
        "",
        &["finds `half` and `float` equal"],
    );
    warns(
        &shader(
            "#ifdef WIDE\n#define T float\n#else\n#define T half\n#endif\n#if T == float\n#endif",
        ),
        "",
        "",
        &["finds `half` and `float` equal"],
    );
    is_quiet(&shader("#if 0\n#if ${FAST}\n#endif\n#endif"), &values, "");
    // `#line` is left to glslang, so every branch counts.
    is_refused(
        &shader("#line 5\n#define DEEP ${FAST}\n#if DEEP\n#endif"),
        &values,
        "",
        &["`#if True` is false"],
    );
    is_quiet(
        &shader("#if ${int(FAST)} && defined(True) // True\n#endif\n#if A == B\n#endif"),
        &values,
        "",
    );
    is_quiet(
        &shader("#define True 1\n#define half 2\n#if ${FAST} && ${DTYPE} == float\n#endif"),
        &values,
        "",
    );
    is_quiet(
        &shader("#if FAST\n#endif"),
        &(values + "\ndefine_parameters: true"),
        "",
    );
}

#[test]
fn a_name_that_no_device_has_is_an_error() {
    let asks = |name: &str| shader(&format!("$if device_has('{name}'):\n  t_out[0] = 1;"));
    is_refused(
        &asks("shaderFlaot16"),
        "",
        "",
        &[
            "`shaderFlaot16`",
            "t.glsl:5",
            "did you mean `shaderFloat16`?",
        ],
    );
    is_refused(
        &asks("warpDrive"),
        "",
        "",
        &["neither Vulkan nor the profile"],
    );
    is_quiet(&asks("warpDrive"), "", "--profile q.json");
    for name in [
        "shaderFloat16",
        "VK_KHR_swapchain",
        "shuffle_relative",
        "shaderDenormPreserveFloat16",
    ] {
        is_quiet(&asks(name), "", "");
    }
}

#[test]
fn two_kinds_of_descriptor_at_one_binding_are_reported() {
    let uniform = shader_with(
        "layout(binding = 0) uniform Sizes { int n; };\n",
        "t_out[n] = 1;",
    );
    warns(
        &uniform,
        "",
        "",
        &[
            "the storage buffer `t_out` and the uniform buffer `n`",
            "t.glsl:4",
        ],
    );
    is_quiet(
        &shader_with(
            "layout(binding = 0) buffer Words { int words[]; };\n",
            "t_out[0] = words[1];",
        ),
        "",
        "",
    );
}

#[test]
fn the_examples_draw_no_warning() {
    let project = Project::new();
    project.copy("examples/kernels", "s");
    project
        .spvkiln("build s -o out -O none --deny-warnings")
        .succeeds();
}

#[test]
fn kernels_that_share_a_binding_number_draw_no_warning() {
    let project = Project::new();
    project.copy("examples/opencl", "s");
    project.spvkiln("build s -o out --deny-warnings").succeeds();
}
