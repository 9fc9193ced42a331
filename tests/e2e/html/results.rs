//! How each variant, and the run as a whole, has ended.

use serde_json::json;

use super::in_browser;
use crate::project::{Project, shader};

#[test]
fn a_variant_that_showed_little_does_not_look_like_a_pass() {
    let writes = shader("t_out[gl_LocalInvocationID.x] = 1;");
    let silent = shader("if (gl_LocalInvocationID.x > 99) t_out[0] = 1;");
    let project = Project::with(&[
        ("s/cased.comp", &writes),
        ("s/guessed.comp", &writes),
        ("s/silent.comp", &silent),
        ("s/tolerated.comp", &silent),
        (
            "s/traced.rmiss",
            "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}",
        ),
        (
            "s/k.test.yaml",
            "- {name: ones, variants: cased, expect: {t_out: [1, 1, 1, 1]}}
- {name: known, variants: tolerated, allow: [unchecked]}",
        ),
    ]);
    let probe = "return [all('td a').map((cell) => cell.textContent + ' ' + cell.title),
        new Set(all('td a').map((cell) => view().getComputedStyle(cell).backgroundColor)).size, ...texts('#verdict, #command')];";
    let command = "check s --target-env vulkan1.2 --cases s --html report.html";
    project.spvkiln(command).exits(1);
    let cells = [
        "∅ silent: unchecked: wrote nothing",
        "? traced_rmiss: unchecked",
        "✓ cased: passed",
        "○ guessed: passed, with no case",
        "a tolerated: unchecked, and accepted",
    ];
    let verdict = "✗ The run has failed: 2 variants could not be checked";
    assert_eq!(
        in_browser(&project, probe),
        json!([cells, 4, verdict, format!("spvkiln {command}")])
    );

    project.spvkiln("build s/cased.comp -o out").succeeds();
    let command = "test out --html report.html";
    project.spvkiln(command).succeeds();
    let cells = ["○ cased: passed, with no case"];
    assert_eq!(
        in_browser(&project, probe),
        json!([
            cells,
            1,
            "✓ The run has passed",
            format!("spvkiln {command}")
        ])
    );
}

const PAINT: &str = "#version 450\nlayout(binding = 0, rgba8) uniform writeonly image2D picture;\n\
    void main() { imageStore(picture, ivec2(0), vec4(1, 0, 0, 1)); imageStore(picture, ivec2(1, 0), vec4(0, 0, 1, 1)); }";
/// For each failure, its text and the colours of the first two texels of each picture.
const PICTURES: &str = "return all('#failures .note').map((note) => [note.firstChild.textContent, [...note.querySelectorAll('canvas')].map(
    (canvas) => [0, 1].map((x) => canvas.getContext('2d').getImageData(x, 0, 1, 1).data.slice(0, 3).join()).join(' '))]);";

#[test]
fn each_failing_case_has_its_own_pictures_and_the_texels_that_differ_are_marked() {
    let project = Project::with(&[
        ("s/k.comp", PAINT),
        (
            "s/k.test.yaml",
            "- {name: green, variants: k, sizes: {picture: [2, 1]}, expect: {picture: [0, 1, 0, 1, 0, 0, 1, 1]}}
- {name: only alpha, variants: k, sizes: {picture: [2, 1]}, expect: {picture: [1, 0, 0, 1, 0, 0, 1, 0]}}",
        ),
    ]);
    project.spvkiln("build s -o out").succeeds();
    project
        .spvkiln("test out --cases s --html report.html")
        .exits(1)
        .says("case `green`")
        .says("case `only alpha`");
    let seen = in_browser(&project, PICTURES);
    let got = "255,0,0 0,0,255";
    for (failure, name, pictures) in [
        (
            &seen[0],
            "case `green`",
            [got, "0,255,0 0,0,255", "255,0,255 21,21,21"],
        ),
        (
            &seen[1],
            "case `only alpha`",
            [got, got, "21,21,21 255,0,255"],
        ),
    ] {
        assert!(failure[0].as_str().unwrap().starts_with(name), "{seen}");
        assert_eq!(failure[1], json!(pictures));
    }

    project.edit("s/k.comp", "vec4(1, 0, 0, 1)", "vec4(0, 1, 0, 1)");
    project.spvkiln("build s -o right").succeeds();
    project
        .spvkiln("test out --against right --html report.html")
        .exits(1);
    let seen = in_browser(&project, PICTURES);
    assert!(
        seen[0][0]
            .as_str()
            .unwrap()
            .contains("got 1.0, the reference has 0.0"),
        "{seen}"
    );
    assert_eq!(
        seen[0][1],
        json!([got, "0,255,0 0,0,255", "255,0,255 21,21,21"])
    );
}

#[test]
fn a_large_build_is_drawn_in_parts_with_its_only_failure_first() {
    let source = "#version 450\nlayout(local_size_x = ${1024 if (A, B) == (250, 9) else 1}) in;\nvoid main() {}";
    let project = Project::with(&[
        ("s/k.comp", source),
        (
            "s/k.yaml",
            "k: {generate_variant_forall: {A: [{RANGE: [1, 250]}], B: [{RANGE: [0, 9]}]}}",
        ),
    ]);
    project.shell("spvkiln build s -o out -O none; spvkiln inspect out --profile vulkan1.1 --html report.html").succeeds();
    let seen = in_browser(
        &project,
        "const counts = [all('td a').length, all('td a.failed').length];
         one('#variants .more button').click();
         counts.push(all('td a').length, all('#variants .more').length, view().document.activeElement.tabIndex);
         type('k_99_9');
         return [...counts, names()];",
    );
    assert_eq!(seen, json!([2000, 1, 2500, 0, 0, ["k_99_9"]]));
}
