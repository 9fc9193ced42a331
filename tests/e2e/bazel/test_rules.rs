//! `spirv_test`, `spirv_check_test` and `spirv_lock_test`: filters, shards, coverage and platforms.

use super::harness::{Bazel, Version};
use crate::project::{checkout, shader, shader_with};

const EMPTY: &str = "#version 450\nvoid main() {}\n";

fn a_filter_that_is_meant_for_one_test_fails_no_other(bazel: &Bazel) {
    bazel.package(
        "filter",
        "[spirv_library(name = n, srcs = [n + '.comp']) for n in ['a', 'b']]
         [spirv_test(name = n + '_test', against = n, deps = [n]) for n in ['a', 'b']]
         [spirv_check_test(name = n + '_check', deps = [n]) for n in ['a', 'b']]
         spirv_test(name = 'misspelt', args = ['--filter=c'], deps = ['a'], tags = ['manual'])",
        &[
            ("a.comp", &shader("t_out[0] = 1.0;")),
            ("b.comp", &shader("t_out[0] = 1.0;")),
        ],
    );
    bazel.run("test //filter:all --test_filter=a").succeeds();
    for (test, cases) in [("a_test", 1), ("a_check", 1), ("b_test", 0), ("b_check", 0)] {
        let report = bazel.read(&format!("bazel-testlogs/filter/{test}/test.xml"));
        assert_eq!(report.matches("<testcase ").count(), cases, "{report}");
    }
    bazel
        .run("test //filter:misspelt")
        .exits(3)
        .says("--filter c matches no variant");
}

fn a_baseline_is_written_by_bazel_run_and_accepts_only_what_it_lists(bazel: &Bazel) {
    let racy = |place| {
        format!(
            "#version 450\nlayout(local_size_x = 2) in;\nlayout(binding = 0) buffer O {{ uint o[]; }};\nvoid main() {{ o[{place}] = gl_LocalInvocationID.x; }}"
        )
    };
    bazel.package(
        "known",
        "spirv_library(name = 'x', srcs = ['a.comp'])
         spirv_check_test(name = 'gate', baseline = 'known.json', deps = [':x'])
         spirv_check_test(name = 'lax', allow = ['race'], deps = [':x'])",
        &[("a.comp", &racy(0)), ("known.json", "")],
    );
    bazel
        .run("test //known:gate --test_output=errors")
        .exits(3)
        .says("error[race]");
    bazel
        .run("run //known:gate -- --update-baseline")
        .succeeds();
    assert!(bazel.read("known/known.json").contains("o[0] ="));
    bazel.run("test //known:all").succeeds();
    bazel.write("known/a.comp", racy(1));
    bazel
        .run("test //known:all")
        .exits(3)
        .says("1 test passes and 1 fails");
}

fn shards_have_the_verdict_of_the_whole_test(bazel: &Bazel) {
    bazel.package(
        "shards",
        "spirv_library(name = 'x', srcs = ['a.comp', 'b.comp'], debug = True)
         spirv_library(name = 'y', srcs = ['a.comp', 'b.comp'], optimization = 'none')
         [spirv_test(name = 't%d' % n, against = ':y', shard_count = n, deps = [':x']) for n in [1, 2]]",
        &[("a.comp", EMPTY), ("b.comp", EMPTY)],
    );
    bazel
        .run("test //shards:all")
        .exits(3)
        .says("2 fail locally")
        .says("not compared: neither side wrote anything");
    bazel.write("shards/a.comp", shader("t_out[0] = 2.0;"));
    bazel.write("shards/b.comp", shader("t_out[0] = 1.0;"));
    bazel.run("test //shards:all").succeeds();
}

fn a_library_may_be_named_after_the_folder_of_its_cases(bazel: &Bazel) {
    bazel.package(
        "named",
        "spirv_library(name = 'shaders', srcs = ['shaders/a.comp'])
         spirv_test(name = 't', args = ['--validate'], cases = ['shaders/a.test.yaml'], deps = [':shaders'])",
        &[("shaders/a.comp", &shader("t_out[0] = 1.0;")), ("shaders/a.test.yaml", "- {name: one, variants: a, expect: {t_out: [1]}}\n")],
    );
    bazel
        .run("test //named:t --test_output=all")
        .succeeds()
        .says("1 checked by a case");
}

fn the_checker_points_at_the_line_of_the_template(bazel: &Bazel) {
    let racy = shader_with(
        "shared float total;\n",
        "$if N == 2:\n  total = 2.0;\nt_out[gl_LocalInvocationID.x] = 1.0;",
    );
    bazel.package(
        "racy",
        "spirv_variants(name = 'v', template = 'sum', forall = {'N': [1, 2]})
         spirv_library(name = 'x', srcs = ['sum.glsl'], variants = [':v'])
         spirv_check_test(name = 'warns', deps = [':x'])
         spirv_check_test(name = 'denies', deny_warnings = True, shard_count = 2, deps = [':x'])",
        &[("sum.glsl", &racy)],
    );
    let spawns = bazel.spawns("test //racy:warns");
    assert!(
        !spawns
            .iter()
            .flat_map(|spawn| &spawn.inputs)
            .any(|path| path.contains("vulkan"))
    );
    bazel
        .run("test //racy:denies")
        .exits(3)
        .says("warning[same-value-race]")
        .says("--> racy/sum.glsl:7:3")
        .says("bazel test //racy:denies --test_filter=sum_2")
        .says("FAILED in 1 out of 2");
    bazel
        .run("test //racy:denies --test_filter=sum_1")
        .succeeds();
}

fn coverage_gives_the_lines_of_templates_and_headers(bazel: &Bazel) {
    // Bazel's own tools for coverage are a download.
    let coverage = "coverage //shaders:all --combined_report=none --coverage_report_generator=@rules_spvkiln//rules/private:coverage_merger";
    let lcov = |options: &str| {
        bazel
            .run(&format!(
                "{coverage} --test_sharding_strategy=disabled {options}"
            ))
            .succeeds();
        bazel.read("bazel-testlogs/shaders/kernels_check/coverage.dat")
    };
    let own = lcov("");
    assert!(
        own.contains("SF:shaders/scale.glsl\n")
            && own.contains("DA:11,2\n")
            && !own.contains("common/"),
        "{own}"
    );
    let all = lcov(
        "--instrumentation_filter=// --experimental_split_coverage_postprocessing --experimental_fetch_all_coverage_outputs",
    );
    assert!(all.contains("SF:common/elements.glslh\n"), "{all}");
}

fn a_lock_test_fails_until_its_file_is_updated(bazel: &Bazel) {
    let (test, update) = (
        "test //shaders:kernels_lock",
        "run //shaders:kernels_lock.update",
    );
    std::fs::remove_file(bazel.path("shaders/kernels.lock")).unwrap();
    bazel.run(update).succeeds();
    assert_eq!(
        bazel.read("shaders/kernels.lock").into_bytes(),
        std::fs::read(checkout("examples/bazel/shaders/kernels.lock")).unwrap()
    );
    bazel.edit("shaders/scale.glsl", "* factor", "+ factor");
    bazel
        .run(test)
        .exits(3)
        .says("changed scale_int")
        .says(&format!("`bazel {update}`"));
    bazel.run(update).succeeds();
    bazel.run(test).succeeds();
}

fn no_test_is_skipped_for_a_phone(bazel: &Bazel) {
    let tests = "//filter:a_test //filter:a_check //shaders:kernels_lock";
    bazel
        .run("build //filter/... --platforms=//platforms:phone")
        .succeeds();
    bazel
        .run(&format!(
            "test {tests} --platforms=//platforms:phone --skip_incompatible_explicit_targets"
        ))
        .succeeds()
        .says("3 tests pass");
}

#[test]
fn the_test_rules_follow_bazels_flags() {
    for version in [Version::Seven, Version::Nine] {
        let mut bazel = Bazel::example(version);
        // As on a machine whose GPU is named to the loader. Lavapipe is where scripts/setup has put it.
        bazel.write("gpu.json", r#"{"file_format_version": "1.0.0", "ICD": {"library_path": "libgpu.so", "api_version": "1.3.0"}}"#);
        bazel.set_variable("VK_DRIVER_FILES", bazel.path("gpu.json"));
        bazel.set_variable("SPVKILN_TOOLS", checkout(".tools"));
        a_filter_that_is_meant_for_one_test_fails_no_other(&bazel);
        a_baseline_is_written_by_bazel_run_and_accepts_only_what_it_lists(&bazel);
        shards_have_the_verdict_of_the_whole_test(&bazel);
        a_library_may_be_named_after_the_folder_of_its_cases(&bazel);
        the_checker_points_at_the_line_of_the_template(&bazel);
        coverage_gives_the_lines_of_templates_and_headers(&bazel);
        a_lock_test_fails_until_its_file_is_updated(&bazel);
        no_test_is_skipped_for_a_phone(&bazel);
    }
}
