//! Findings within their sources.

use serde_json::json;

use super::{checked_library, in_browser};
use crate::project::{Project, shader, shader_with};

#[test]
fn a_finding_marks_both_of_its_lines_and_a_source_stays_text() {
    let seen = in_browser(
        &checked_library(),
        "return [texts('#findings mark'), all('img').length, all('.chart').length];",
    );
    let marks = seen[0].to_string();
    for line in [
        "7 | tile[me] =",
        "10 | t_out[me] = float(tile[3 - me]); // </script><img src=x>",
    ] {
        assert!(marks.contains(line), "{line} is not in {marks}");
    }
    assert_eq!(seen[1], 0);
    assert_eq!(
        seen[2], 0,
        "the sizes of what `check` compiles are not those of a build"
    );
}

#[test]
fn variants_stand_under_their_own_partner_line() {
    let body = "uint me = gl_LocalInvocationID.x;\n$if FIRST:\n  tile[me] = me;\n$else:\n  tile[me] = me + 1;\nt_out[me] = tile[3 - me];";
    let project = Project::with(&[
        ("s/k.glsl", &shader_with("shared float tile[4];\n", body)),
        ("s/k.yaml", "k: {generate_variant_forall: {FIRST: [1, 0]}}"),
    ]);
    let checked = project.spvkiln("check s --html report.html").exits(1);
    let checked = checked
        .says("found 1 error")
        .says("also in k_1, where the other line is s/k.glsl:8");
    assert!(
        checked.stderr.contains("in variant k_0 (FIRST=0)\n"),
        "{}",
        checked.stderr
    );
    let seen = in_browser(
        &project,
        "return all('#findings .names').map((names) => [names.textContent.trim(), names.previousSibling.querySelector('mark').textContent.match(/\\d+/)[0]]).sort();",
    );
    assert_eq!(seen, json!([["In k_0", "10"], ["In k_1", "8"]]));
}

#[test]
fn an_error_comes_before_more_warnings_than_are_drawn_at_once_and_the_last_has_an_address() {
    let warnings = String::from_iter((0..60).map(|at| format!("t_out[{at}] = 1;\n")));
    let racy = "tile[gl_LocalInvocationID.x] = t_out[0];\nt_out[gl_LocalInvocationID.x + 1] = tile[3 - gl_LocalInvocationID.x];";
    let project = Project::with(&[
        ("s/a.comp", &shader(&warnings)),
        ("s/z.comp", &shader_with("shared float tile[4];\n", racy)),
    ]);
    project.spvkiln("check s --html report.html").exits(1);
    let seen = in_browser(
        &project,
        "const seen = [one('.finding h3').textContent.split(':')[0], all('#findings .finding').length];
         view().location.hash = 'finding=s/a.comp:64:same-value-race';
         await next(view(), 'hashchange');
         return [...seen, one('.target mark').textContent.includes('t_out[59]')];",
    );
    assert_eq!(seen, json!(["error[race]", 50, true]));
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
        "const files = all('article pre').map((pre) => [pre.previousSibling.textContent.split(':')[0], pre.textContent.includes('void put')]);
         return [texts('.template h3'), texts('.template th[scope=row]').filter(Boolean), files];",
    );
    let files = json!([["s/z.glsl", false], ["s/put.glslh", true]]);
    assert_eq!(seen, json!([["z", "k9", "k10"], ["B=9", "B=10"], files]));
}
