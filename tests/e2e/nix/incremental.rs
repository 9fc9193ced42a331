//! What an edit builds again, and what is no input at all.

use std::os::unix::fs::symlink;

use super::building::assert_like_command_line;
use super::consumer::Consumer;
use crate::project::{run, shader, shader_with};

fn including(header: &str) -> String {
    shader_with(&format!("#include \"{header}\"\n"), "t_out[0] = VALUE;")
}

/// Templates that reach their headers in each way that there is.
fn tree() -> Consumer {
    let consumer = Consumer::new();
    for (path, text) in [
        ("shaders/plain.glsl", &*shader("t_out[0] = ${N};")),
        ("shaders/direct.glsl", &including("../common/inner.glslh")),
        ("shaders/deep/indirect.comp", &including("outer.glsl")),
        (
            "shaders/outer.glsl",
            "  #  include <inner.glslh> // and no #include of anything else\n",
        ),
        ("shaders/computed.glsl", &including("${SIDE}.glslh")),
        ("shaders/tiled.glsl", &including("tile_4.glslh")),
        (
            "shaders/all.yaml",
            "\u{feff}plain:\n  generate_variant_forall: {N: [{RANGE: [1, 3]}]}\n'computed':\n  parameter_names_with_default_values: {SIDE: left}\n",
        ),
        ("common/inner.glslh", "#define VALUE 1.0\n"),
        ("common/left.glslh", "#define VALUE 2.0\n"),
        ("common/tile.glslh", "#define VALUE ${SIZE}.0\n"),
        (
            "common/tile.yaml",
            "tile:\n  generate_variant_forall: {SIZE: [{VALUE: 4}]}\n",
        ),
    ] {
        consumer.project.write(&format!("flake/{path}"), text);
    }
    consumer.define(
        r#"shaders = buildShaders { name = "k"; src = ./shaders; includes = [ ./common ]; };
           whole = shaders.override { maxParts = 0; };
           shared = shaders.override { maxParts = 2; };"#,
    );
    consumer
}

/// Builds, and gives the templates whose parts were built. The link must find every variant in a part.
#[track_caller]
fn rebuilt(consumer: &Consumer, package: &str) -> Vec<String> {
    let log = consumer
        .nix(&format!("build --no-link --verbose .#{package}"))
        .succeeds()
        .says("cached, 0 compiled")
        .stderr;
    let built = log.lines().filter(|line| line.starts_with("building '"));
    let mut parts = Vec::from_iter(
        built.filter_map(|line| Some(line.split_once("-k-")?.1.split('.').next()?.to_owned())),
    );
    parts.sort();
    parts
}

#[test]
fn an_edit_builds_only_the_templates_that_it_reaches() {
    let consumer = tree();
    let project = &consumer.project;
    assert_eq!(
        rebuilt(&consumer, "shaders"),
        ["computed", "direct", "indirect", "plain", "tiled"]
    );
    for (file, comment, templates) in [
        ("shaders/plain.glsl", "//", &["plain"][..]),
        ("shaders/computed.glsl", "//", &["computed"]),
        ("shaders/outer.glsl", "//", &["computed", "indirect"]),
        (
            "common/inner.glslh",
            "//",
            &["computed", "direct", "indirect"],
        ),
        ("common/left.glslh", "//", &["computed"]),
        ("common/tile.glslh", "//", &["computed", "tiled"]),
        ("common/tile.yaml", "#", &["computed", "tiled"]),
        ("shaders/all.yaml", "#", &["computed", "plain"]),
    ] {
        let path = format!("flake/{file}");
        project.write(&path, format!("{}{comment} edited\n", project.read(&path)));
        assert_eq!(
            rebuilt(&consumer, "shaders"),
            templates,
            "after an edit to {file}"
        );
    }
    project.write("flake/shaders/new.glsl", shader(""));
    assert_eq!(rebuilt(&consumer, "shaders"), ["new"]);
    assert_like_command_line(&consumer, "shaders", "flake/shaders -I flake/common");
}

#[test]
fn templates_share_parts_when_there_are_many_and_an_edit_builds_one_part() {
    let consumer = tree();
    assert_eq!(rebuilt(&consumer, "shared"), ["part0", "part1"]);
    for name in ["direct", "new", "newer"] {
        consumer
            .project
            .write(&format!("flake/shaders/{name}.glsl"), shader(""));
        assert_eq!(
            rebuilt(&consumer, "shared").len(),
            1,
            "after writing {name}"
        );
    }
    assert_like_command_line(&consumer, "shared", "flake/shaders -I flake/common");
}

#[test]
fn an_include_that_the_scan_cannot_see_still_gives_the_right_bytes() {
    let consumer = tree();
    let hidden = "$print('#' + 'include \"left.glslh\"', file=OUT_STREAM)\n";
    consumer.project.write(
        "flake/shaders/hidden.glsl",
        shader_with(hidden, "t_out[0] = VALUE + 77;"),
    );
    consumer
        .nix("build --no-link .#shaders")
        .succeeds()
        .says("1 compiled");
    assert_like_command_line(&consumer, "shaders", "flake/shaders -I flake/common");
}

#[test]
fn links_and_yaml_that_no_shader_uses_neither_fail_a_build_nor_start_one() {
    let consumer = tree();
    let project = &consumer.project;
    std::fs::remove_file(project.path("flake/shaders/computed.glsl")).unwrap();
    project.write(
        "flake/shaders/all.yaml",
        "plain:\n  generate_variant_forall: {N: [{VALUE: 1}]}\n",
    );
    project.write(
        "flake/default.nix",
        r#"((import ../spvkiln { }).lib.mkLib { system = builtins.currentSystem; spvkiln = ../programs; })
           .buildShaders { name = "k"; src = ./shaders; includes = [ ./common ]; }"#,
    );
    let derivations = || {
        let without_flakes = run(&mut consumer.command("nix-instantiate"))
            .succeeds()
            .stdout;
        [consumer.derivation(".#shaders"), without_flakes]
    };
    let before = derivations();
    for (path, text) in [
        ("shaders/ci.yml", "jobs:\n  plain:\n    steps: []\n"),
        ("shaders/settings.yaml", "direct: 3\n"),
        ("shaders/broken.yaml", "{{ not: yaml"),
        ("common/lint.yaml", "rules: {}\n"),
        ("docs/guide.md", ""),
        ("docs/site.yaml", "title: a\n"),
        ("docs/api.h", ""),
    ] {
        project.write(&format!("flake/{path}"), text);
    }
    for (link, target) in [
        ("manual", "../docs"),
        ("LICENSE", "../docs/guide.md"),
        ("site.yaml", "../docs/site.yaml"),
        ("api.h", "../docs/api.h"),
        ("gone", "../nowhere"),
        ("gone.h", "../nowhere"),
        ("here", "."),
        ("deep/up", ".."),
    ] {
        symlink(target, project.path("flake/shaders").join(link)).unwrap();
    }
    assert_eq!(derivations(), before);
    consumer.build(".#shaders");
}

#[test]
fn a_mistake_in_a_variant_file_is_reported_as_on_the_command_line() {
    let consumer = tree();
    for (text, message) in [
        (
            "plian:\n  shader_variants: [{NAME: a}]\n",
            "there is no template named `plian`",
        ),
        ("direct:\n  shader_varaints: []\n", "shader_varaints"),
    ] {
        consumer.project.write("flake/shaders/more.yaml", text);
        consumer
            .nix("build --no-link .#shaders")
            .fails_with(&[message, "more.yaml"]);
    }
}

#[test]
fn text_that_nix_cannot_read_builds_in_one_derivation() {
    let consumer = tree();
    let wide = format!("\u{feff}{}", shader(""));
    consumer.project.write(
        "flake/shaders/wide.glsl",
        Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    consumer
        .nix("build --no-link --show-trace .#shaders")
        .fails_with(&["wide.glsl", "`maxParts = 0`"]);
    assert_like_command_line(&consumer, "whole", "flake/shaders -I flake/common");
}
