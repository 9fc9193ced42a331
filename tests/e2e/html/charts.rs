//! Sizes, times and statistics.

use serde_json::json;

use super::in_browser;
use crate::project::{Project, shader, tool};

#[test]
fn sizes_times_and_registers_are_charted_against_another_build() {
    let project = Project::with(&[
        ("s/k.comp", &shader("t_out[gl_LocalInvocationID.x] += 1;")),
        (
            "s/k.test.yaml",
            "- {name: four, variants: k, inputs: {t_out: [1, 2, 3, 4]}}",
        ),
    ]);
    project
        .shell("spvkiln build s -o out; spvkiln build s -o old -O none")
        .succeeds();
    let stats = format!(
        "stats out --gpu amd-navi31 --mesa {}",
        tool("mesa").display()
    );
    for (command, charts) in [
        ("inspect out", "size"),
        ("bench out --cases s --rounds 7", "time size"),
        (&stats, "registers spills instructions occupancy size"),
    ] {
        project
            .spvkiln(&format!("{command} --against old --html report.html"))
            .succeeds();
        let seen = in_browser(
            &project,
            "return [all('.chart').map((chart) => chart.previousSibling.textContent.split(':')[0]).join(' '), all('.bar.other').length];",
        );
        assert_eq!(seen, json!([charts, charts.split(' ').count()]));
    }
    project
        .spvkiln("inspect out --html out/manifest.json")
        .exits(2);
    project
        .spvkiln("inspect out/spv/k.spv --html report.html")
        .fails_with(&["takes built folders"]);
}

#[test]
fn a_time_has_the_verdict_and_the_spread_of_the_terminal() {
    let project = Project::with(&[
        ("s/k.comp", &shader("t_out[gl_LocalInvocationID.x] += 1;")),
        (
            "s/k.test.yaml",
            "- {name: four, variants: k, inputs: {t_out: [1, 2, 3, 4]}}",
        ),
    ]);
    project.spvkiln("build s -o out").succeeds();
    project
        .spvkiln("bench out --cases s --rounds 7 --against out --html report.html --json r.json")
        .succeeds();
    let timing = &project.json("r.json")["results"][0];
    let change = timing["against"]["change"].as_str().unwrap();
    let percent = |share: f64| format!("{:.1}%", 100.0 * share.abs());
    let ratio = percent(timing["against"]["ratio"].as_f64().unwrap() - 1.0);
    let seen = in_browser(
        &project,
        "return [one('#charts h3').textContent, one('.amount').textContent];",
    );
    let [title, text] = [0, 1].map(|at| seen[at].as_str().unwrap());
    assert!(
        title.starts_with(&format!(
            "time: {} of 1 changed",
            u8::from(change != "same")
        )),
        "{title}"
    );
    assert!(
        text.starts_with(change) && text.contains(&format!("{ratio} (")),
        "{text}"
    );
    assert!(
        text.ends_with(&percent(timing["spread"].as_f64().unwrap())),
        "{text}"
    );
}

#[test]
fn two_builds_show_what_was_added_and_removed_and_fit_a_phone() {
    let long = "a_name_that_is_far_too_long_for_the_screen_of_a_phone_and_has_no_space_in_it";
    let lines = |count: usize| shader(&"t_out[0] += 1;\n".repeat(count));
    let project = Project::with(&[
        ("old/gone.comp", &lines(1)),
        ("old/large.comp", &lines(50)),
        (&format!("old/{long}.comp"), &lines(1)),
        ("new/fresh.comp", &lines(1)),
        ("new/large.comp", &lines(40)),
        (&format!("new/{long}.comp"), &lines(6)),
    ]);
    project
        .shell("spvkiln build old -o before -O none; spvkiln build new -o out -O none")
        .succeeds();
    project
        .spvkiln("inspect out --against before --html report.html")
        .succeeds();
    let seen = in_browser(
        &project,
        "frame.width = 375;
         await reload();
         const { scrollWidth, clientWidth } = view().document.documentElement;
         const room = one('.bar').parentElement.offsetWidth;
         return [texts('#changes p').map((text) => text.split(',')[0]), texts('.row a'), one('.amount').textContent, scrollWidth <= clientWidth && room > 300];",
    );
    assert_eq!(seen[0], json!(["added fresh", "removed gone"]));
    assert_eq!(seen[1], json!([long, "large", "fresh"]));
    let size = |folder: &str| project.bytes(&format!("{folder}/spv/{long}.spv")).len() as f64;
    let change = format!("+{:.1}%: ", 100.0 * (size("out") / size("before") - 1.0));
    assert!(seen[2].as_str().unwrap().starts_with(&change), "{seen}");
    assert_eq!(seen[3], true);
}
