//! The files that a run reports in. However it ends, none of them is left from an earlier run.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use super::bazel::TestRequest;
use super::suite_flags::OnceFlags;
use crate::report::page::Page;
use crate::report::{self, Report};
use crate::support::diagnostic::{Diagnostic, Failure, Result};
use crate::support::files::{Reserved, write_whole};

#[derive(Clone, Copy)]
pub enum Form {
    Json,
    Junit,
    Sarif,
    Html,
    Lcov,
}

impl Form {
    /// Whether a file holds an earlier report, rather than something that was named by mistake.
    fn is_in(self, path: &Path) -> bool {
        let Some(text) = path
            .is_file()
            .then(|| fs::read_to_string(path).ok())
            .flatten()
        else {
            return false;
        };
        match self {
            Self::Json => text.contains("\n  \"results\": [") && text.contains("\n  \"device\": "),
            Self::Junit => text.contains("<testsuites"),
            Self::Sarif => text.contains("\"name\": \"spvkiln\""),
            Self::Html => text.contains("<title>spvkiln "),
            Self::Lcov => text.starts_with("SF:"),
        }
    }
}

pub struct Reports {
    pub command: &'static str,
    files: Vec<(Form, PathBuf)>,
    are_written: Cell<bool>,
}

impl Reports {
    pub fn new(
        command: &'static str,
        files: impl IntoIterator<Item = (Form, Option<PathBuf>)>,
    ) -> Self {
        let files = files
            .into_iter()
            .filter_map(|(form, path)| Some((form, path?)))
            .collect();
        Self {
            command,
            files,
            are_written: Cell::new(false),
        }
    }

    pub fn of_suite(
        command: &'static str,
        flags: &OnceFlags,
        coverage: Option<PathBuf>,
        bazel: &TestRequest,
    ) -> Self {
        let or_output = |path: &Option<PathBuf>, name| {
            path.clone()
                .or_else(|| Some(bazel.outputs.as_ref()?.join(name)))
        };
        Self::new(
            command,
            [
                (Form::Json, or_output(&flags.json, "report.json")),
                (Form::Junit, flags.junit.clone().or(bazel.junit.clone())),
                (Form::Sarif, or_output(&flags.sarif, "findings.sarif")),
                (Form::Html, flags.html.clone().or(bazel.page())),
                (Form::Lcov, coverage),
            ],
        )
    }

    /// Fails if a report would land on an input, or on another report.
    pub fn claim(&self, reserved: &mut Reserved) -> Result<(), Diagnostic> {
        let claimed = self
            .files
            .iter()
            .try_for_each(|(_, path)| reserved.claim(path));
        self.are_written.set(claimed.is_err());
        claimed
    }

    /// Gives the errors of those that could not be written.
    pub fn write(&self, text: impl Fn(Form) -> String) -> Vec<Diagnostic> {
        self.are_written.set(true);
        self.files
            .iter()
            .filter_map(|(form, path)| write_whole(path, text(*form).as_bytes()).err())
            .collect()
    }

    /// Does a run. Earlier reports say that it has not ended, in case it is killed, and then why it has failed.
    pub fn around(&self, run: impl FnOnce() -> Result<()>) -> Result<()> {
        self.replace("the run has not come to its end", false);
        let result = run();
        if let (Err(Failure(errors)), false) = (&result, self.are_written.get()) {
            self.replace(
                &Vec::from_iter(errors.iter().map(Diagnostic::to_string)).join("\n"),
                true,
            );
        }
        result
    }

    /// The run has an error of its own to show, so one of writing is dropped.
    fn replace(&self, error: &str, creates: bool) {
        let failed = Report {
            error: Some(error.to_owned()),
            ..Report::default()
        };
        for (form, path) in self
            .files
            .iter()
            .filter(|(form, path)| form.is_in(path) || (creates && !path.exists()))
        {
            let text = match form {
                Form::Json => report::json::report(&failed),
                Form::Junit => report::junit::report(&failed),
                Form::Sarif => report::sarif::report(&failed),
                Form::Html => Page {
                    command: self.command,
                    subject: String::new(),
                    error: failed.error.clone(),
                    entries: Vec::new(),
                    sources: Default::default(),
                }
                .html(),
                Form::Lcov => String::new(),
            };
            let _ = write_whole(path, text.as_bytes());
        }
    }
}
