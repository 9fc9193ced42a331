//! Runs the manual's `console` blocks, and checks the output that they show.

use crate::project::{Project, SPVKILN, checkout, run};

/// A block whose first line is a comment with a file's path is written to that file.
fn follow(page: &str) {
    let project = Project::new();
    project.copy("examples/kernels", "examples/kernels");
    let path = format!(
        "{}:{}",
        std::path::Path::new(SPVKILN).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let (text, mut commands) = (std::fs::read_to_string(checkout(page)).unwrap(), 0);
    for block in text.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let first = body.lines().next().unwrap_or_default();
        if let Some(file) =
            first.strip_prefix("// ").or(first.strip_prefix("# ")).filter(|file| !file.contains(' '))
        {
            project.write(file, body);
        } else if language == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let outcome = run(project.command("sh").env("PATH", &path).args(["-c", command])).succeeds();
                assert!(
                    shown.is_empty() || outcome.stdout.trim_end() == shown.trim_end(),
                    "{page}: {command}\n{}",
                    outcome.stdout
                );
                commands += 1;
            }
        }
    }
    assert!(commands > 0, "{page} has no command");
}

#[test]
fn the_commands_of_each_page_do_what_it_says() {
    follow("README.md");
    ["templates", "command-line", "registries", "profiles", "migrating"]
        .iter()
        .for_each(|page| follow(&format!("docs/{page}.md")));
}

#[test]
fn every_link_leads_to_a_file() {
    let pages = std::fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([checkout("README.md")])
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://"))
        {
            assert!(page.with_file_name(link).exists(), "{}: {link}", page.display());
        }
    }
}
