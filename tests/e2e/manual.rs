//! Runs the manual's `console` blocks, and checks the output that they show.

use crate::pages::Page;
use crate::project::{Project, checkout};

/// A block whose first line is a comment with a file's path is written to that file.
fn follow(page: &str) {
    let project = Project::new();
    project.copy("examples/kernels", "examples/kernels");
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
                let outcome = project.shell(command).succeeds();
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
}

#[test]
fn the_commands_of_each_page_do_what_it_says() {
    follow("README.md");
    [
        "templates",
        "command-line",
        "checking",
        "registries",
        "profiles",
        "migrating",
        "graphics",
        "reports",
        "moving-from-glslc",
        "moving-from-a-generator",
        "moving-from-stages",
    ]
    .iter()
    .for_each(|page| follow(&format!("docs/{page}.md")));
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
    let pages = std::fs::read_dir(checkout("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages.chain([checkout("README.md")]) {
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
