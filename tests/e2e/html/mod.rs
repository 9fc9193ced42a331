//! The report for people, in a real browser.

mod charts;
mod findings;
mod navigation;
mod results;

use serde_json::Value;

use crate::project::{Project, run, shader, shader_with};

/// Opens `report.html`, runs the body of an asynchronous function on it, and gives what that returns.
fn in_browser(project: &Project, body: &str) -> Value {
    let helpers = include_str!("probe.js");
    project.write(
        "probe.html",
        format!("<meta charset=utf-8><title></title><iframe width=1200 height=700></iframe><script>{helpers} probe(async () => {{ {body} }});</script>"),
    );
    let mut chromium = project.command("chromium");
    chromium.env("HOME", project.path("")).args([
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--allow-file-access-from-files",
        "--virtual-time-budget=600000",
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

/// A race in the three variants of `k` without `SAFE`, and two templates whose names hold that of another.
fn checked_library() -> Project {
    let body = "uint me = gl_LocalInvocationID.x;\ntile[me] = ${TYPE}(t_out[me]);\n$if SAFE:\n  barrier();\n\
        t_out[me] = float(tile[3 - me]); // </script><img src=x>\nif (me > ${99 if TYPE == 'int' else 1})\n  t_out[me] = 1;";
    let sound = shader("t_out[gl_LocalInvocationID.x] = float(${TYPE}(1));");
    let project = Project::with(&[
        ("s/k.glsl", &shader_with("shared ${TYPE} tile[4];\n", body)),
        ("s/soft.glsl", &sound),
        ("s/log_soft.glsl", &sound),
        (
            "s/k.yaml",
            "k: {generate_variant_forall: {TYPE: [float, int, uint], SAFE: [0, 1]}}
soft: {generate_variant_forall: {TYPE: [int, uint]}}
log_soft: {generate_variant_forall: {TYPE: [int, uint]}}",
        ),
    ]);
    project.spvkiln("check s --html report.html").exits(1);
    project
}
