//! Input that would take all time or memory is refused, under a cap on both.

use crate::project::{Project, SPVKILN, run, shader, shader_with};

/// The caps turn a runaway into another exit status than 1. Processor time is capped rather than the
/// clock, so that a busy machine fails nothing.
#[track_caller]
fn refused(files: &[(&str, &str)], flags: &str, texts: &[&str]) {
    let project = Project::with(files);
    let script = format!(
        "ulimit -t 40; ulimit -v 6000000; exec timeout 300 '{SPVKILN}' build . -o out -j 1 {flags}"
    );
    run(project.command("sh").args(["-c", &script])).fails_with(texts);
    assert!(!project.path("out").exists());
}

#[test]
fn an_endless_template_is_stopped_once_for_all_its_variants() {
    let variants = "spin:\n  generate_variant_forall: {N: [{RANGE: [1, 500]}]}\n";
    refused(
        &[
            ("spin.glsl", "$n = 0\n$while n >= 0:\n  $n += 1\n"),
            ("spin.yaml", variants),
        ],
        "",
        &["spin.glsl:2", "time limit of 5 s", "spin_1 (N=1)"],
    );
}

#[test]
fn an_endless_header_fails_the_build_even_when_it_is_named_like_a_shader() {
    let includer = shader_with("#include \"z.glsl\"\n", "");
    let files = [
        ("a.glsl", includer.as_str()),
        ("z.glsl", "$while True:\n  $pass\n"),
    ];
    refused(&files, "", &["z.glsl:1", "time limit of 5 s"]);
}

#[test]
fn one_endless_operation_is_stopped_from_outside() {
    // A million squarings of a million bits each are one call, far beyond the time limit and within that of memory.
    refused(
        &[("t.glsl", "$x = pow(3, 1 << 10 ** 6, (1 << 10 ** 6) + 3)\n")],
        "",
        &["t.glsl", "time limit of 5 s"],
    );
}

#[test]
fn a_greedy_template_is_stopped() {
    refused(
        &[("t.glsl", "$x = 'a' * 10 ** 10\n")],
        "",
        &["t.glsl", "memory limit"],
    );
    refused(
        &[(
            "t.glsl",
            "$x = []\n$while True:\n  $x.append('a' * 50000 + str(len(x)))\n",
        )],
        "",
        &["t.glsl", "memory limit"],
    );
    refused(
        &[("t.glsl", "$for i in range(200):\n  ${'a' * 100000}\n")],
        "",
        &["t.glsl:2", "limit of 16 MiB"],
    );
    refused(
        &[("t.glsl", "$def f():\n  $f()\n$f()\n")],
        "",
        &["t.glsl:2", "RecursionError"],
    );
    refused(
        &[(
            "t.glsl",
            &format!("${{{}1{}}}\n", "(-".repeat(100_000), ")".repeat(100_000)),
        )],
        "",
        &["t.glsl"],
    );
    refused(
        &[(
            "t.glsl.tera",
            "{% for a in range(end=9999) %}{% for b in range(end=9999) %}{% for c in range(end=9999) %}text{% endfor %}{% endfor %}{% endfor %}",
        )],
        "",
        &["t.glsl.tera", "limit"],
    );
}

#[test]
fn a_vast_matrix_is_refused_before_it_is_made() {
    let axes: String = (0..40)
        .map(|axis| format!("    P{axis}: [{{RANGE: [1, 9]}}]\n"))
        .collect();
    refused(
        &[
            ("t.glsl", ""),
            ("t.yaml", &format!("t:\n  generate_variant_forall:\n{axes}")),
        ],
        "",
        &["t.yaml:1", "limit of 100000 variants"],
    );
    refused(
        &[
            ("t.glsl", ""),
            (
                "t.yaml",
                "t:\n  generate_variant_forall:\n    P: [{RANGE: [0, 99999999999999]}]\n",
            ),
        ],
        "",
        &["t.yaml:3", "limit"],
    );
}

#[test]
fn yaml_that_is_deep_or_that_multiplies_is_refused() {
    let laughs: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    refused(
        &[("t.glsl", ""), ("t.yaml", &format!("a0: &a0 x\n{laughs}"))],
        "",
        &["t.yaml:", "limit of 1000000 values"],
    );
    refused(
        &[
            ("t.glsl", ""),
            ("t.yaml", &format!("t:\n  {}x\n", "- ".repeat(100_000))),
        ],
        "",
        &["t.yaml:2", "limit"],
    );
    refused(
        &[("t.glsl", ""), ("t.yaml", "t: &t {a: *t}\n")],
        "",
        &["t.yaml:1"],
    );
}

#[test]
fn a_huge_file_is_refused() {
    refused(
        &[("t.glsl", &"// filler\n".repeat(2_000_000))],
        "",
        &["t.glsl", "limit of 16 MiB"],
    );
}

#[test]
fn an_include_cycle_is_refused() {
    let cycle = "#include \"h.glslh\"\n#include \"h.glslh\"\n";
    refused(
        &[("t.glsl", &shader_with(cycle, "")), ("h.glslh", cycle)],
        "",
        &["h.glslh:1", "limit of 100 levels"],
    );
}

#[test]
fn a_long_expression_compiles() {
    Project::with(&[(
        "t.glsl",
        &shader("t_out[0] = ${' + '.join(['t_out[1]'] * 16000)};"),
    )])
    .spvkiln("build . -o out -O none")
    .succeeds();
}

#[test]
fn a_crash_of_the_compiler_names_the_variant() {
    refused(
        &[(
            "deep.glsl",
            &shader("float a = t_out[1];\nt_out[0] = ${'+'.join(['a'] * 2000000)};"),
        )],
        "",
        &["the compiler", "deep.glsl", "in variant deep"],
    );
}

#[test]
fn an_optimiser_that_hangs_leaves_the_module_unoptimised_until_it_is_given_more_time() {
    // This compiles at once, and inlining its 90,000 calls takes minutes. Unrolling a long loop would not do: a fast
    // machine reaches the memory limit first.
    let source = shader_with(
        "float f(float x) { return x * x + 1; }\nfloat g(float x) { ${'x = f(x);' * 300} return x; }\n",
        "${'t_out[0] = g(t_out[0]);' * 300}",
    );
    let project = Project::with(&[("slow.glsl", &source)]);
    for (seconds, cached) in [(2, "0 cached"), (2, "1 cached"), (3, "0 cached")] {
        project
            .spvkiln(&format!(
                "build . -o out -O performance --compile-timeout {seconds}"
            ))
            .succeeds()
            .says(&format!(
                "left unoptimised, because the optimiser ran past the time limit of {seconds} s"
            ))
            .says("in variant slow")
            .says(cached);
    }
    assert_eq!(project.variant("slow")["optimization"], "none");
    assert_eq!(
        project.variant("slow")["fallback"]["requested"],
        "performance"
    );
}
