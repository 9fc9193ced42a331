//! Takes snippets from the manual, so that tests run what readers see.

use std::fs;
use std::path::Path;

use crate::project::{Project, Run, SPVKILN, checkout, run};

/// The first block in `language` of a page under docs/.
pub fn snippet(page: &str, language: &str) -> String {
    let text = fs::read_to_string(checkout("docs").join(page)).unwrap();
    let (_, rest) =
        text.split_once(&format!("```{language}\n")).unwrap_or_else(|| panic!("{page} has no {language}"));
    rest.split_once("```").unwrap().0.to_owned()
}

/// Runs a shell script in the project, up to its first failure, with `spvkiln` on the path.
pub fn commands(project: &Project, script: &str) -> Run {
    let path =
        format!("{}:{}", Path::new(SPVKILN).parent().unwrap().display(), std::env::var("PATH").unwrap());
    run(project.command("sh").args(["-ec", script]).env("PATH", path))
}
