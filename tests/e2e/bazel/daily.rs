//! What an edit runs again, phones, locks for each configuration, and the toolchain's own program.

use super::harness::{Bazel, Version};
use crate::project::{shader, shader_with, tool};

const RACY: &str = "// Sums.\nshared float total;\nvoid add(float x) { total = x; }\n";

fn write_packages(bazel: &Bazel) {
    bazel.package(
        "ml",
        "config_setting(name = 'is_phone', constraint_values = ['@platforms//os:android'])
         spirv_library(name = 'ml', srcs = glob(['*.comp']), hdrs = ['sum.glslh'],
         defines = select({':is_phone': ['GAIN=3.0'], '//conditions:default': ['GAIN=2.0']}))
         spirv_test_suite(name = 't', library = ':ml', cases = ['ml.test.yaml'], hardware_device = 'adb',
         lock = 'host.lock', platform_locks = {'//platforms:phone': 'phone.lock'})
         filegroup(name = 'compiler', srcs = glob(['mesa/**']))
         spirv_stats_test(name = 'stats', deps = [':ml'], gpu = 'amd-navi31', mesa = 'compiler', max = {'spills': 0})
         spirv_lock_update(name = 'locks', tests = [':t'])",
        &[
            ("sum.glslh", RACY),
            ("sum.comp", &shader_with("#include \"sum.glslh\"\n", "add(t_out[0]); t_out[gl_GlobalInvocationID.x + 1] = 1.0;")),
            ("gain.comp", &shader("t_out[gl_GlobalInvocationID.x] = GAIN;")),
            ("ml.test.yaml", "- {name: twice, variants: gain, expect: {t_out: [2, 2, 2, 2]}}\n"),
        ],
    );
    std::os::unix::fs::symlink(tool("mesa"), bazel.path("ml/mesa")).unwrap();
}

fn one_command_writes_the_lock_of_each_platform(bazel: &Bazel) {
    bazel.run("run //ml:locks").succeeds();
    assert!(bazel.read("ml/host.lock").contains("\"2.0\""));
    assert!(bazel.read("ml/phone.lock").contains("\"3.0\""));
}

fn an_edit_runs_only_the_templates_whose_code_has_changed(bazel: &Bazel) {
    let counts = |targets: &str| {
        let spawns = bazel.spawns(&format!("test {targets} --nozip_undeclared_test_outputs"));
        ["SpirvCheck", "SpirvTest", "SpirvStats"]
            .map(|kind| spawns.iter().filter(|spawn| spawn.mnemonic == kind).count())
    };
    let log = |test: &str| bazel.read(&format!("bazel-testlogs/ml/{test}/test.log"));
    assert_eq!(counts("//ml:t //ml:stats"), [2, 2, 2]);
    assert!(
        log("t_check").contains("ml/sum.glslh:3:"),
        "{}",
        log("t_check")
    );

    bazel.edit("ml/sum.glslh", "// Sums.\n", "/* Adds\n   up. */\n\n");
    bazel
        .run("test //ml:t_run //ml:stats --nozip_undeclared_test_outputs")
        .succeeds()
        .says("Executed 0 out of 2");
    assert_eq!(counts("//ml:t"), [0, 0, 0]);
    assert!(
        log("t_check").contains("ml/sum.glslh:5:"),
        "{}",
        log("t_check")
    );

    bazel.edit("ml/sum.comp", "= 1.0", "= 4.0");
    assert_eq!(counts("//ml:t_check //ml:t_run //ml:stats"), [1, 1, 1]);
    for test in ["t_check", "t_run"] {
        assert!(
            log(test).contains("took 2 results from the cache, and ran 0"),
            "{}",
            log(test)
        );
    }
}

fn the_toolchains_program_runs_in_the_users_folder(bazel: &Bazel) {
    let run = |arguments: &str| {
        bazel
            .run(&format!("run @rules_spvkiln//:spvkiln -- {arguments}"))
            .succeeds()
    };
    run("annotate bazel-testlogs/ml --message-format github")
        .says("::warning file=ml/sum.glslh,line=5,");
    run("build ml/gain.comp -D GAIN=2.0 -o built");
    run("test built --cases ml/ml.test.yaml").says("1 checked by a case");
}

fn a_phones_modules_run_on_the_execution_platform(bazel: &Bazel) {
    let phone = "--platforms=//platforms:phone";
    bazel
        .run(&format!("test //ml:t_run //ml:stats {phone}"))
        .exits(3)
        .says("expected 2.0, got 3.0")
        .says("1 test passes and 1 fails");
    bazel
        .run(&format!("build //ml:t_run_hardware {phone}"))
        .succeeds();
}

fn expanded_text_is_an_output_group(bazel: &Bazel) {
    bazel
        .run("build //shaders:kernels --output_groups=expanded")
        .succeeds();
    assert!(
        bazel
            .read("bazel-bin/shaders/kernels.expanded/scale_int.glsl")
            .contains("#version")
    );
}

fn libraries_share_a_stage_and_a_registry_is_a_rust_library(bazel: &Bazel) {
    let fragment = |colour: &str| {
        format!(
            "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {{ c = vec4({colour}); }}\n"
        )
    };
    let program = |name: &str| {
        format!("screen.vert: {{program: {name}}}\n{name}.frag: {{program: {name}}}\n")
    };
    bazel.package(
        "post",
        "load(':rust.bzl', 'rust_library')
         [spirv_library(name = n, srcs = ['screen.vert', n + '.frag'], variants = [n + '.yaml']) for n in ['fog', 'glow']]
         spirv_rust_library(name = 'both', deps = [':fog', ':glow'], rust_library = rust_library, storage = 'embed')
         spirv_check_test(name = 'check', deps = [':fog', ':glow'])",
        &[
            ("rust.bzl", "def rust_library(name, srcs, compile_data, edition):\n    native.filegroup(name = name, srcs = srcs + compile_data)\n"),
            ("screen.vert", "#version 450\nvoid main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }\n"),
            ("fog.frag", &fragment("0.5")),
            ("glow.frag", &fragment("1")),
            ("fog.yaml", &program("fog")),
            ("glow.yaml", &program("glow")),
        ],
    );
    bazel.run("test //post:both //post:check").succeeds();
    let log = bazel.read("bazel-testlogs/post/check/test.log");
    assert!(
        log.contains("took 5 results from the cache, and ran 0") && log.contains("5 passed"),
        "{log}"
    );
    assert!(bazel.path("bazel-bin/post/both.sources/both.bin").exists());
    assert!(
        bazel
            .read("bazel-bin/post/both.sources/both.rs")
            .contains("screen_vert")
    );
}

fn an_undeclared_include_gives_the_query_for_its_target(bazel: &Bazel) {
    let source = shader_with("#include \"common/elements.glslh\"\n", "");
    bazel.package(
        "lost",
        "spirv_library(name = 'lost', srcs = ['a.comp'])",
        &[("a.comp", &source)],
    );
    let failure = bazel.run("build //lost").exits(1).stderr;
    let query = failure
        .split("bazel query '")
        .nth(1)
        .unwrap()
        .split('\'')
        .next()
        .unwrap();
    assert_eq!(
        bazel.run(&format!("query {query}")).succeeds().stdout,
        "//common:common\n"
    );
}

#[test]
fn a_monorepo_in_daily_use() {
    let bazel = Bazel::example(Version::Nine);
    write_packages(&bazel);
    one_command_writes_the_lock_of_each_platform(&bazel);
    an_edit_runs_only_the_templates_whose_code_has_changed(&bazel);
    the_toolchains_program_runs_in_the_users_folder(&bazel);
    a_phones_modules_run_on_the_execution_platform(&bazel);
    expanded_text_is_an_output_group(&bazel);
    libraries_share_a_stage_and_a_registry_is_a_rust_library(&bazel);
    an_undeclared_include_gives_the_query_for_its_target(&bazel);
}
