//! Runs the manual's `console` blocks, and checks the output that they show.

use crate::bazel::harness::{Bazel, Version};
use crate::pages::Page;
use crate::project::{Project, checkout, files_in};

/// A block whose first line is a comment with a file's path is written to that file.
pub fn follow(page: &str) -> Project {
    let project = Project::new();
    project.copy("examples/kernels", "examples/kernels");
    project.copy("examples/application", "examples/application");
    let mut count = 0;
    for (language, body) in Page::read(page).blocks() {
        let first = body.lines().next().unwrap_or_default();
        if let Some(file) = first
            .strip_prefix("// ")
            .or(first.strip_prefix("# "))
            .filter(|file| !file.contains(' '))
        {
            project.write(file, body);
        } else if language == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let outcome = project
                    .shell(&crate::record::with_vulkan(command))
                    .succeeds();
                assert!(
                    shown.is_empty() || outcome.stdout.trim_end() == shown.trim_end(),
                    "{page}: {command}\n{}",
                    outcome.stdout
                );
                count += 1;
            }
        }
    }
    assert!(count > 0, "{page} has no command");
    project
}

/// The paths of all pages of the manual.
fn pages() -> Vec<String> {
    let files = files_in(&checkout("docs")).into_keys();
    let pages = files
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"));
    pages
        .chain(["README.md".into(), "CONTRIBUTING.md".into()])
        .collect()
}

#[test]
fn the_commands_of_each_page_do_what_it_says() {
    for page in pages() {
        if Page::read(&page)
            .blocks()
            .any(|(language, _)| language == "console")
        {
            follow(&page);
        }
    }
}

#[test]
fn the_reference_of_flags_is_the_one_that_the_program_writes() {
    let written = Project::new()
        .spvkiln("flag-reference")
        .succeeds()
        .says("`--max-slowdown PERCENT`");
    assert!(
        written.stdout == Page::read("docs/reference/flags.md").text,
        "run spvkiln flag-reference >docs/reference/flags.md"
    );
    assert!(!written.stdout.contains("|  |"), "a flag has no help");
}

#[test]
fn the_tutorial_ends_in_a_bazel_build_that_guards_the_barrier() {
    let (reader, bazel) = (
        follow("docs/tutorial.md"),
        Bazel::new_project(Version::Nine),
    );
    bazel.write("BUILD.bazel", reader.read("BUILD.bazel"));
    for (name, bytes) in reader.files("shaders") {
        bazel.write(&format!("shaders/{name}"), bytes);
    }
    bazel.run("test //...").succeeds().says("2 tests pass");
    bazel.edit("shaders/reverse.glsl", "barrier();", "");
    bazel
        .run("test //:kernels_check --test_output=errors")
        .exits(3)
        .says("race");
    let outputs = files_in(&bazel.path("bazel-testlogs/kernels_check/test.outputs"));
    assert!(outputs.contains_key("report.html"), "{:?}", outputs.keys());
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let slug = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages().iter().map(|page| checkout(page)) {
        let prose = Page::read(page.to_str().unwrap()).prose();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                let prose = Page::read(target.to_str().unwrap()).prose();
                prose
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}
