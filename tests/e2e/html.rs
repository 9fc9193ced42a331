//! The report for people, in a real browser.

use serde_json::{Value, json};

use crate::project::{Project, run, shader, shader_with, tool};

const HELPERS: &str = r#"
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((one) => one.textContent);
const type = (text) => { all('#filter')[0].value = text; all('#filter')[0].dispatchEvent(new Event('input')); };
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
"#;

/// Opens `report.html`, runs the body of a function in it, and gives what that returns.
fn in_browser(project: &Project, body: &str) -> Value {
    let probe = format!(
        "<script>{HELPERS} document.title = encodeURIComponent(JSON.stringify((() => {{ {body} }})()));</script>"
    );
    project.write("probe.html", project.read("report.html") + &probe);
    let mut chromium = project.command("chromium");
    chromium.env("HOME", project.path("")).args([
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
    ]);
    // Chromium does not start as root with its sandbox.
    if project.shell("id -u").stdout.trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    let page = run(chromium.args([
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--dump-dom",
        "probe.html",
    ]))
    .succeeds()
    .stdout;
    let title = page
        .split_once("<title>")
        .unwrap()
        .1
        .split_once("</title>")
        .unwrap()
        .0;
    let text = percent_encoding::percent_decode_str(title)
        .decode_utf8()
        .unwrap();
    serde_json::from_str(&text).unwrap_or_else(|_| panic!("the page's script failed: {text}"))
}

#[test]
fn check_shows_a_grid_by_axis_a_finding_in_its_source_and_what_was_never_reached() {
    let body = "uint me = gl_LocalInvocationID.x;\ntile[me] = ${TYPE}(t_out[me]);\n$if SAFE:\n  barrier();\n\
        t_out[me] = float(tile[3 - me]); // </script><img src=x>\nif (me > 99)\n  t_out[0] = 1;";
    let project = Project::with(&[
        ("s/k.glsl", &shader_with("shared ${TYPE} tile[4];\n", body)),
        (
            "s/k.yaml",
            "k: {generate_variant_forall: {TYPE: [float, int, uint], SAFE: [0, 1]}}",
        ),
    ]);
    project.spvkiln("check s --html report.html").exits(1);
    let seen = in_browser(
        &project,
        "const seen = {heads: texts('.template th'), cells: texts('td button').join(''), marks: texts('mark'), images: all('img').length};
         all('td button')[0].focus(); press('ArrowRight'); press('ArrowDown');
         seen.reached = document.activeElement.ariaLabel;
         seen.stops = all('td button').filter((one) => one.tabIndex === 0).length;
         document.activeElement.click();
         seen.opened = texts('dialog[open] h2');
         type('race uint');
         return {...seen, filtered: texts('#count, td button')};",
    );
    let marks = seen["marks"].to_string();
    for line in [
        "7 | tile[me] =",
        "10 | t_out[me] = float(tile[3 - me]); // </script><img src=x>",
        "12 |   t_out[0] = 1;",
    ] {
        assert!(marks.contains(line), "{line} is not in {marks}");
    }
    let expected = json!({
        "heads": ["TYPE", "float", "int", "uint", "SAFE=0", "SAFE=1"], "cells": "✗✗✗✓✓✓", "marks": seen["marks"], "images": 0,
        "reached": "k_int_1: passed", "stops": 1, "opened": ["k_int_1: passed"], "filtered": ["Showing 1 of 6 variants", "✗"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn a_wrong_image_is_shown_beside_the_right_one() {
    let paint = "#version 450\nlayout(binding = 0, rgba8) uniform writeonly image2D picture;\n\
        void main() { imageStore(picture, ivec2(0), vec4(1, 0, 0, 1)); }";
    let project = Project::with(&[
        ("s/k.comp", paint),
        (
            "s/k.test.yaml",
            "- {name: green, variants: k, sizes: {picture: [1, 1]}, expect: {picture: [0, 1, 0, 1]}}",
        ),
    ]);
    project.spvkiln("build s -o out").succeeds();
    project.edit("s/k.comp", "vec4(1, 0, 0, 1)", "vec4(0, 1, 0, 1)");
    project.spvkiln("build s -o right").succeeds();
    let probe = "return [texts('article pre')[0], all('canvas').map((one) => [...one.getContext('2d').getImageData(0, 0, 1, 1).data])];";
    for (flags, words) in [
        ("--cases s", "expected 0.0, got 1.0"),
        ("--against right", "got 1.0, the reference has 0.0"),
    ] {
        project
            .spvkiln(&format!("test out {flags} --html report.html"))
            .exits(1);
        let seen = in_browser(&project, probe);
        assert!(seen[0].as_str().unwrap().contains(words), "{seen}");
        assert_eq!(seen[1], json!([[255, 0, 0, 255], [0, 255, 0, 255]]));
    }
}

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
        ("bench out --cases s --rounds 7", "size time"),
        (&stats, "size registers spills instructions occupancy"),
    ] {
        project
            .spvkiln(&format!("{command} --against old --html report.html"))
            .succeeds();
        let seen = in_browser(
            &project,
            "return [all('.chart').map((one) => one.previousSibling.textContent.split(':')[0]).join(' '), all('.bar.other').length];",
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
fn a_large_build_is_drawn_in_parts_and_the_filter_reaches_all_of_it() {
    let project = Project::with(&[
        ("s/k.comp", &shader("t_out[0] = 1; // ${A} ${B}")),
        (
            "s/k.yaml",
            "k: {generate_variant_forall: {A: [{RANGE: [1, 250]}], B: [{RANGE: [0, 9]}]}}",
        ),
    ]);
    project
        .shell("spvkiln build s -o out -O none; spvkiln inspect out --html report.html")
        .succeeds();
    let seen = in_browser(
        &project,
        "const counts = [all('td button[title]').length];
         all('.more button')[0].click();
         counts.push(all('td button[title]').length, all('.more').length, document.activeElement.tabIndex);
         type('k_99_9');
         return [...counts, all('td button[title]').map((one) => one.title)];",
    );
    assert_eq!(seen, json!([2000, 2500, 0, 0, ["k_99_9: built"]]));
}

#[test]
fn templates_with_findings_go_first_and_each_excerpt_names_its_file() {
    let racy = shader_with(
        "shared float tile[4];\n#include \"put.glslh\"\n",
        "put();\nt_out[gl_LocalInvocationID.x] = tile[3 - gl_LocalInvocationID.x];",
    );
    let sound = shader("t_out[gl_LocalInvocationID.x] = ${A} + ${B};");
    let project = Project::with(&[
        (
            "s/put.glslh",
            "void put() { tile[gl_LocalInvocationID.x] = 1; }\n",
        ),
        ("s/z.glsl", &racy),
        ("s/k10.glsl", &sound),
        ("s/k9.glsl", &sound),
        (
            "s/k.yaml",
            "k9: {generate_variant_forall: {A: [1, 2, 3], B: [9, 10]}}
k10: {parameter_names_with_default_values: {A: 1, B: 1}}",
        ),
    ]);
    project.spvkiln("check s --html report.html").exits(1);
    let seen = in_browser(
        &project,
        "const files = all('article pre').map((one) => [one.previousSibling.textContent.split(':')[0], one.textContent.includes('void put')]);
         return [texts('.template h3'), texts('.template th[scope=row]').filter(Boolean), files];",
    );
    let files = json!([["s/z.glsl", false], ["s/put.glslh", true]]);
    assert_eq!(seen, json!([["z", "k9", "k10"], ["B=9", "B=10"], files]));
}
