//! Which files are shaders, headers and variant files, whether their folder is named or each of them.

use crate::project::{Project, Run, shader, shader_with};

/// Lists the variants both ways, which must agree.
#[track_caller]
fn listed(files: &[(&str, &str)]) -> Run {
    let project = Project::new();
    files
        .iter()
        .for_each(|(name, text)| project.write(&format!("s/{name}"), text));
    let (by_folder, by_files) = (project.spvkiln("list s"), project.shell("spvkiln list s/*"));
    assert_eq!(
        (&by_folder.stdout, by_folder.status),
        (&by_files.stdout, by_files.status),
        "{}",
        by_files.stderr
    );
    by_folder
}

#[track_caller]
fn assert_quietly_lists(files: &[(&str, &str)], names: &str) {
    let outcome = listed(files).succeeds();
    assert_eq!(
        (outcome.stdout.as_str(), outcome.stderr.as_str()),
        (names, "")
    );
}

fn including(name: &str) -> String {
    shader_with(&format!("#include \"{name}\"\n"), "")
}

#[test]
fn a_file_with_a_version_is_a_shader_whoever_includes_it() {
    let dead = shader_with("#if 0\n#include \"b.comp\"\n#endif\n", "");
    assert_quietly_lists(&[("a.comp", &dead), ("b.comp", &shader(""))], "a\nb\n");
    assert_quietly_lists(&[("a.comp", &dead), ("b.comp", "void helper() {}")], "a\n");
}

#[test]
fn an_entry_goes_to_the_shader_and_not_to_its_header_of_the_same_stem() {
    let entry = ("rows.yaml", "rows: {shader_variants: [NAME: rows_f32]}");
    assert_quietly_lists(
        &[
            entry,
            ("rows.comp", &including("rows.glsl")),
            ("rows.glsl", ""),
        ],
        "rows_f32\n",
    );
    assert_quietly_lists(
        &[
            entry,
            ("rows.glsl", &including("rows.comp")),
            ("rows.comp", ""),
        ],
        "rows_f32\n",
    );
    listed(&[
        entry,
        ("rows.glsl", &shader("")),
        ("rows.comp", &shader("")),
    ])
    .fails_with(&["two templates are named `rows`"]);
}

#[test]
fn a_copy_beside_its_original_is_no_source_but_can_be_included() {
    let entry = "a: {shader_variants: [NAME: one]}";
    let files = [
        ("a.comp", &*shader("")),
        ("a (2).comp", &shader("")),
        ("a.yaml", entry),
        ("a - Copy.yaml", entry),
        ("~$a.comp", ""),
    ];
    assert_eq!(
        listed(&files)
            .succeeds()
            .says("a copy of a.comp")
            .says("a copy of a.yaml")
            .stdout,
        "one\n"
    );
    assert_quietly_lists(&[("a (2).comp", &shader(""))], "a (2)\n");
    assert_quietly_lists(
        &[
            ("k.comp", &including("gain.old.glslh")),
            ("gain.old.glslh", ""),
            ("gain.glslh", ""),
        ],
        "k\n",
    );
}

#[test]
fn a_file_that_is_neither_built_nor_included_is_reported_if_it_was_named_or_is_misspelt() {
    listed(&[("a.glsl", &shader("")), ("b.glls", &shader(""))])
        .succeeds()
        .says("b.glls")
        .says("did you mean `.glsl`?");
    listed(&[("a.glsl", &shader("")), ("a.yalm", "")])
        .succeeds()
        .says("did you mean `.yaml`?");
    assert_quietly_lists(
        &[
            ("a.glsl", &including("b.txt")),
            ("b.txt", ""),
            ("notes.md", ""),
            ("unused.h", ""),
        ],
        "a\n",
    );
    let project = Project::with(&[
        ("a.glsl", &shader("")),
        ("b.shader", ""),
        ("c.yaml", "other: 1"),
    ]);
    project
        .spvkiln("list a.glsl b.shader c.yaml")
        .succeeds()
        .says("b.shader")
        .says("this file has no entry");
}

#[test]
fn a_key_that_names_a_template_is_an_entry_in_any_yaml_file() {
    let with = |yaml| listed(&[("blur.glsl", &shader("")), ("other.yaml", yaml)]);
    with("blur:\n  variants:\n    - name: one\n")
        .fails_with(&["has no key `variants`", "other.yaml:2"]);
    with("blru:\n  define_parameters: true\n").fails_with(&["did you mean `blur`?"]);
    with("blru: &shared\n  define_parameters: true\n").fails_with(&["did you mean `blur`?"]);
    with("spare: &shared\n  define_parameters: true\n")
        .succeeds()
        .says("no template named `spare`");
    let shared =
        "common: &shared\n  skip_if: 'False'\n.spare: &spare {skip_if: 'True'}\nblur: *shared\n";
    assert_quietly_lists(
        &[("blur.glsl", &shader("")), ("other.yaml", shared)],
        "blur\n",
    );
}
