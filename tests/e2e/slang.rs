//! Slang and HLSL, through the real slangc.

use serde_json::json;

use crate::project::{Project, Run, tool};

const SLANGC: &str = "slang/slangtorch/bin/slangc";
const STAGES: &str = r#"struct Varying { float4 position : SV_Position; float2 uv; };
[shader("vertex")]
Varying vs(float3 p) { return { float4(p, 1), p.xy }; }
[shader("fragment")]
float4 fs(Varying v) : SV_Target { return float4(v.uv, 0, 1); }
"#;

fn kernel(head: &str, body: &str) -> String {
    format!(
        "{head}\nRWStructuredBuffer<float> y;\n[shader(\"compute\")] [numthreads(1, 1, 1)]\nvoid main() {{ {body} }}\n"
    )
}

fn build(project: &Project, more: &str) -> Run {
    project.spvkiln(&format!(
        "build s -o out --compiler slangc={} {more}",
        tool(SLANGC).display()
    ))
}

/// Asserts what the variant `k` makes of a 3.
#[track_caller]
fn assert_gives(project: &Project, number: u32) {
    project.write(
        "k.test.yaml",
        format!("- {{name: n, variants: k, inputs: {{y: [3]}}, expect: {{y: [{number}]}}}}"),
    );
    project
        .spvkiln("test out --cases k.test.yaml --validate")
        .succeeds();
}

#[test]
fn each_marked_entry_point_is_a_variant_and_they_can_be_a_program() {
    let project = Project::with(&[
        ("s/flat.slang", STAGES),
        ("s/flat.yaml", "flat: {program: flat}"),
    ]);
    build(&project, "--deny-warnings").succeeds();
    assert_eq!(project.variant_names(), ["flat_frag", "flat_vert"]);
    project
        .spvkiln("test out --validate")
        .succeeds()
        .says("3 passed");

    project.write(
        "s/flat.yaml",
        "flat: {shader_variants: [{NAME: a, ENTRY_POINT: vs}, {NAME: b, ENTRY_POINT: fs}]}",
    );
    build(&project, "").succeeds();
    assert_eq!(
        ["a", "b"].map(|name| project.variant(name)["stage"].clone()),
        ["vertex", "fragment"]
    );
    project.edit("s/flat.yaml", "fs}", "ps}");
    build(&project, "").fails_with(&["ps", "flat.slang"]);
}

#[test]
fn an_import_finds_a_declared_module_and_follows_its_edits_and_the_macros() {
    let project = Project::with(&[
        (
            "s/k.slang",
            &kernel("import maths.small_steps;", "y[0] = scaled(y[0]);"),
        ),
        (
            "s/maths/small-steps.slang",
            "public float scaled(float x) { return FACTOR * x; }\n",
        ),
    ]);
    build(&project, "-D FACTOR=2 --deny-warnings").succeeds();
    assert_eq!(project.variant_names(), ["k"]);
    assert_gives(&project, 6);
    project.edit("s/maths/small-steps.slang", "* x", "+ x");
    build(&project, "-D FACTOR=2").succeeds();
    assert_gives(&project, 5);
    project.edit("s/maths/small-steps.slang", "+ x", "+ nope");
    build(&project, "-D FACTOR=2").fails_with(&["maths/small-steps.slang:1", "nope"]);
}

#[test]
fn an_import_reaches_no_undeclared_file() {
    let project = Project::with(&[(
        "outside.slang",
        "public float twice(float x) { return 2 * x; }",
    )]);
    for target in [
        "outside".to_owned(),
        format!("{:?}", project.path("outside.slang")),
    ] {
        project.write(
            "s/k.slang",
            kernel(&format!("import {target};"), "y[0] = twice(y[0]);"),
        );
        build(&project, "").fails_with(&["k.slang:1", "outside"]);
    }
}

#[test]
fn warnings_and_errors_point_at_the_templates_line() {
    let loop_head = "$for i in range(5):\n  // ${i}";
    let project = Project::with(&[("s/k.slang", &kernel(loop_head, "int k = y[1]; y[0] = k;"))]);
    for _from_the_cache_too in 0..2 {
        build(&project, "")
            .succeeds()
            .says("warning")
            .says("implicit conversion")
            .says("k.slang:5");
    }
    build(&project, "--deny-warnings").exits(1);
    project.write("s/k.slang", kernel(loop_head, "y[0] = nope;"));
    build(&project, "").fails_with(&["nope", "k.slang:5"]);
}

#[test]
fn arguments_reach_the_compiler_from_a_flag_and_from_an_entry() {
    let project = Project::with(&[
        ("s/k.hlsl", &kernel("", "y[0] *= A + B;")),
        (
            "s/k.yaml",
            "k: {compiler_args: [-DB=4], parameter_names_with_default_values: {COMPILER: slangc}}",
        ),
    ]);
    for (a, product) in [(1, 15), (2, 18)] {
        build(&project, &format!("--compiler-arg slangc=-DA={a}")).succeeds();
        assert_gives(&project, product);
    }
    assert_eq!(
        project.variant("k")["options"]["compiler_args"],
        json!(["-DA=2", "-DB=4"])
    );
    build(&project, "--compiler-arg slangc=-no-such-flag").fails_with(&["-no-such-flag"]);
    build(&project, "--compiler-arg dxc=-WX")
        .fails_with(&["dxc, which is not a declared compiler"]);
}

#[test]
fn debug_information_holds_no_folder_and_lets_the_checker_find_the_line() {
    let project = Project::with(&[(
        "s/k.slang",
        &kernel("", "int n = int(y[1]) & 3; y[0] = 4 / ((n * n) >> 30);"),
    )]);
    for level in ["source", "full"] {
        let [first, second] = [0, 1].map(|_| {
            build(&project, &format!("--debug-info {level} --no-cache")).succeeds();
            project.files("out")
        });
        assert!(first == second, "{level}");
    }
    project
        .spvkiln(&format!(
            "check s --deny-warnings --compiler slangc={}",
            tool(SLANGC).display()
        ))
        .fails_with(&["division-by-zero", "k.slang:4"]);
}

#[test]
fn the_compilers_own_libraries_count_in_its_digest_and_its_folder_does_not() {
    let project = Project::with(&[("s/k.slang", &kernel("", ""))]);
    let digest = |program: &str| {
        project
            .spvkiln(&format!("build s -o out --compiler slangc={program}"))
            .succeeds();
        project.json("out/manifest.json")["toolchain"]["slangc"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let original = digest(tool(SLANGC).to_str().unwrap());
    project
        .shell(&format!("cp -a {:?} copy", tool(SLANGC).with_file_name("")))
        .succeeds();
    assert_eq!(digest("copy/slangc"), original);
    project
        .shell("for library in copy/libslang-compiler*; do echo >>$library; done")
        .succeeds();
    assert_ne!(digest("copy/slangc"), original);
}

#[test]
fn a_shader_on_which_slangc_cannot_keep_unused_bindings_builds_with_a_warning() {
    let source = "Sampler2D unused;\nstruct Addresses { float4x4 *turn; };\n[shader(\"vertex\")]\n\
        float4 vs(uniform Addresses given) : SV_Position { return mul(*given.turn, float4(1)); }\n\
        [shader(\"fragment\")] float4 fs() : SV_Target { return 1; }\n";
    let project = Project::with(&[("s/k.slang", source)]);
    build(&project, "--target-env vulkan1.2")
        .succeeds()
        .says("bindings that this variant does not use are not listed");
    assert_eq!(project.variant("k_vert")["push_constant_size"], 8);
}
