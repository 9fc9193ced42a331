//! `spvkiln bench`. What it measures is tested by its shape alone, since no test may depend on a time.

use super::{DOUBLE, assert_result, built, result};

const CASE: &str = "- {name: four, variants: 'k_*', push: {count: 4, factor: 2}, inputs: {t_in: [1, 2, 3, 4]}, expect: {t_out: [2, 4, 6, 8]}}";

fn family() -> crate::project::Project {
    let source = DOUBLE.replace("* factor", "* factor + ${BIAS}");
    let entry = "k: {generate_variant_forall: {BIAS: [{VALUE: 0, SUFFIX: a}, {VALUE: 0.0, SUFFIX: b}, {VALUE: 1, SUFFIX: wrong}]}}";
    built(&[
        ("k.glsl", &source),
        ("k.yaml", entry),
        ("other.glsl", DOUBLE),
        ("k.test.yaml", CASE),
    ])
}

#[test]
fn each_variant_is_timed_under_its_cases_and_a_wrong_one_never_wins() {
    let project = family();
    project
        .spvkiln("bench out --cases src --rounds 7 --json report.json")
        .fails_with(&["timing 3 of 4 variants", "2 passed, 1 failed"]);
    assert_result(&project, "k_wrong", "failed", "t_out");
    assert!(result(&project, "k_wrong")["seconds"].is_null());
    let [a, b] = ["k_a", "k_b"].map(|name| result(&project, name)["seconds"].as_f64().unwrap());
    let fastest = &project.json("report.json")["fastest"][0];
    assert_eq!([&fastest["family"], &fastest["shape"]], ["k", "four"]);
    assert!(
        a > 0.0 && b > 0.0 && fastest["seconds"] == a.min(b),
        "{fastest}"
    );
}

#[test]
fn a_comparison_gives_a_ratio_within_its_interval() {
    let project = family();
    project.spvkiln("build src -o old -O none").succeeds();
    project
        .spvkiln("bench out --cases src --against old --filter k_a --rounds 7 --json report.json")
        .succeeds()
        .says("other build");
    let against = &result(&project, "k_a")["against"];
    let ordered = [
        &against["interval"][0],
        &against["ratio"],
        &against["interval"][1],
    ]
    .map(|value| value.as_f64().unwrap());
    assert!(ordered.is_sorted() && ordered[0] > 0.0, "{against}");
}

#[test]
fn nothing_to_time_is_an_error() {
    let project = family();
    project.spvkiln("bench out").exits(2).says("--cases");
    project
        .spvkiln("bench out --cases src --filter other")
        .fails_with(&["no case gives"]);
    project
        .spvkiln("bench out --cases src --device simulator")
        .fails_with(&["takes a Vulkan device"]);
    project.spvkiln("build src/other.glsl -o old").succeeds();
    project
        .spvkiln("bench out --cases src --filter k_a --against old")
        .fails_with(&["none of these variants"]);
}
