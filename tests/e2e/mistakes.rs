//! What a careless user does: nothing of theirs is lost, and nothing is misread in silence.

use crate::project::{Project, assert_same_files, shader};

fn one_template() -> Project {
    Project::with(&[("s/a.glsl", &shader("t_out[0] = ${1 + 1};"))])
}

#[test]
fn swapped_or_forgotten_arguments_replace_no_source() {
    let project = one_template();
    project.write(
        "s/a.test.yaml",
        "- {name: two, variants: a, expect: {t_out: [2]}}",
    );
    project
        .shell("spvkiln expand s -o text; spvkiln build s -o out")
        .succeeds();
    let (sources, built) = (project.files("s"), project.files("out"));
    project
        .spvkiln("expand text -o s")
        .fails_with(&["did not write this file", "s/a.glsl"]);
    for line in [
        "build --trace s/a.glsl s -o out",
        "build s -o out --depfile s/a.glsl",
        "test out --json s/a.test.yaml",
    ] {
        project.spvkiln(line).exits(2).says("the name of an input");
    }
    for file in ["s/a.glsl", "out/manifest.json"] {
        project
            .spvkiln(&format!("verify out --update --lock {file}"))
            .fails_with(&["not a lock file"]);
    }
    assert_same_files(&sources, &project.files("s"));
    assert_same_files(&built, &project.files("out"));
}

#[test]
fn a_build_replaces_its_own_files_even_in_a_copied_folder_and_no_others() {
    let project = one_template();
    for (file, text) in [
        ("manifest.json", r#"{"name": "my web app"}"#),
        ("shaders.h", "// mine"),
    ] {
        project.write(file, text);
        project
            .spvkiln("build s -o . --registry c")
            .fails_with(&["did not write this file", file]);
        assert_eq!(project.read(file), text);
        std::fs::remove_file(project.path(file)).unwrap();
    }
    let build = "spvkiln build s --registry c --registry cpp --registry rust --storage embed -o";
    project
        .shell(&format!(
            "{build} out -O none; mkdir copy; cp -r out/* copy; {build} copy; {build} out"
        ))
        .succeeds();
    assert_same_files(&project.files("out"), &project.files("copy"));
}

#[test]
fn a_build_mends_a_folder_whose_manifest_was_cut_short() {
    let project = one_template();
    project.write("s/b.glsl", shader(""));
    project
        .shell(
            "spvkiln build s -o out; rm s/b.glsl; truncate -s 9 out/manifest.json; touch out/spv/.DS_Store",
        )
        .succeeds();
    project
        .shell("spvkiln build s -o out; spvkiln verify out")
        .succeeds()
        .says("1 module matches");
}

#[test]
fn copies_and_shaders_in_the_output_folder_are_passed_over_with_a_warning() {
    let project = one_template();
    for name in [
        "a (copy).glsl",
        "a_BACKUP_123.glsl",
        "a.orig.glsl",
        "out/b.glsl",
        "c copy.glsl",
    ] {
        project.write(&format!("s/{name}"), shader(""));
    }
    let outcome = project
        .spvkiln("build s -o s/out")
        .succeeds()
        .says("built 2 variants");
    outcome
        .says("a copy of a.glsl")
        .says("s/a (copy).glsl")
        .says("output folder are not built")
        .says("s/out/b.glsl");
}

#[test]
fn a_variant_file_in_the_wrong_shape_is_an_error_with_its_line() {
    let project = one_template();
    let wrong = [
        (
            "a:\n  skip_if:\n    - 1 == 2\n",
            ":3",
            "one Python expression",
        ),
        (
            "a:\n  parameter_names_with_default_values:\n    shader_variants: [NAME: x]\n",
            ":3",
            "among the parameters",
        ),
        (
            "- a:\n    shader_variants: [NAME: x]\n",
            ":2",
            "in no template's entry",
        ),
        (
            "shaders:\n  a:\n    shader_variants: [NAME: x]\n",
            ":3",
            "in no template's entry",
        ),
        (
            "a:\n\u{a0}\u{a0}shader_variants: [NAME: x]\n",
            ":2",
            "no-break spaces",
        ),
        ("a:\n  - NAME: x\n", ":2", "must be a mapping"),
        ("a:\n  variants: [NAME: x]\n", ":2", "has no key `variants`"),
        (
            "a:\n  shader_varients:\n  - NAME: x\n - NAME: y\n",
            ":4",
            "invalid YAML",
        ),
        (
            "a:\n  generate_variant_forall:\n    T: [VALUE: x]\n    combination: {parameter_names: [T], combos: [parameter_values: [y]]}\n",
            ":4",
            "`T` is set by two axes",
        ),
        (
            "a:\n  shader_variants: [{NAME: x, ENTRY_POINT: main -O3}]\n",
            ":2",
            "not the name of a function",
        ),
    ];
    for (text, line, cause) in wrong {
        project.write("s/kernels.yaml", text);
        project
            .spvkiln("list s")
            .fails_with(&[&format!("kernels.yaml{line}"), cause]);
    }
    project.write("s/kernels.yaml", "a:\n  skip_if: true\n");
    project
        .spvkiln("list s")
        .succeeds()
        .says("`a` has no variants");
    project.write(
        "s/kernels.yaml",
        format!("other:\n{}key: 1\n", "\t".repeat(9000)),
    );
    assert_eq!(project.spvkiln("list s").succeeds().stdout, "a\n");
}

#[test]
fn the_usual_slips_in_a_template_get_advice() {
    let slips = [
        (
            "#version 450\n${TYPE}\n",
            "no variant file has an entry for `t`; name that file",
        ),
        (
            "$if True:\n  x\n$endif\n",
            "a block ends where its indentation does",
        ),
        ("$ if True:\n  x\n", "a space after the `$`"),
        ("void main() {}\n", "no `#version` line"),
        (
            "#version 450\n${layout_declare_buffer(B, 'w', 't', 'float')}\nvoid main() {}\n",
            "#define PRECISION",
        ),
    ];
    for (text, advice) in slips {
        Project::with(&[("t.glsl", text)])
            .spvkiln("build t.glsl -o out")
            .fails_with(&[advice]);
    }
}

#[test]
fn an_argument_file_may_have_blank_lines() {
    let project = one_template();
    project.write("arguments", "list\r\n\r\ns\r\n\r\n");
    assert_eq!(project.spvkiln("@arguments").succeeds().stdout, "a\n");
}

#[test]
fn comments_and_layouts_that_are_only_unusual_are_no_errors() {
    let entry = |body: &str| format!("t:\n  parameter_names_with_default_values:\n    {body}\n");
    let es = "#version 310 es\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
    let prose = shader(
        "// TILE_SIZE = (ROWS, COLUMNS), as the host says\n// REGISTER_FOR = (whatever it likes)",
    );
    let skips = "t:\n  generate_variant_forall: {N: [RANGE: [1, 3]]}\n  skip_if: |\n    N == 1  # slow\n    or N == 2\n";
    for (template, variants, name) in [
        (es, entry("SUBGROUP_SIZE: 8"), "t"),
        (&prose, entry("N: 1"), "t"),
        (
            &shader("t_out[${V[0]}] = ${V[1]};"),
            entry("V: [1,\n    2]"),
            "t",
        ),
        (&shader(""), skips.to_owned(), "t_3"),
    ] {
        let project = Project::with(&[
            ("s/t.glsl", template),
            ("s/t.yaml", &variants),
            ("names", &format!("{name}\t# needed\n")),
        ]);
        project
            .spvkiln("build s -o out --require names --deny-warnings")
            .succeeds()
            .says("built 1 variant");
        assert_eq!(
            project.variant(name)["required_subgroup_size"] == 8,
            template == es
        );
    }
}

#[test]
fn a_subgroup_size_reaches_modules_that_have_no_comments() {
    let project = one_template();
    project.spvkiln("build s -o first").succeeds();
    let assembly = project
        .spvkiln("inspect first/spv/a.spv --disassemble")
        .succeeds()
        .stdout;
    project.write(
        "b.spvasm",
        &assembly[assembly.find("OpCapability").unwrap()..],
    );
    project
        .spvkiln("build first/spv/a.spv b.spvasm -o out --env SUBGROUP_SIZE=16")
        .succeeds();
    assert_eq!(
        ["a", "b"].map(|name| project.variant(name)["required_subgroup_size"].clone()),
        [16, 16]
    );
}

#[test]
fn a_list_of_required_variants_that_names_none_draws_a_warning() {
    let project = Project::with(&[("src/k.glsl", &shader("")), ("needed.txt", "# None yet.\n")]);
    project
        .spvkiln("build src -o out --require needed.txt --deny-warnings")
        .fails_with(&["needed.txt", "names none"]);
}
