//! `spvkiln annotate`: gives the findings of earlier runs again, which a cached test does not print.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use walkdir::WalkDir;

use crate::cli::message_flags::MessageFlags;
use crate::support::diagnostic::{Diagnostic, Location, Result, counted};
use crate::support::{json, terminal, text};

#[derive(Args)]
pub struct Arguments {
    /// Files that --sarif wrote, or folders to search for findings.sarif, such as bazel-testlogs
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    messages: MessageFlags,
}

/// Shards and devices repeat a finding, and it is given once. The findings do not change the exit status.
pub fn run(arguments: &Arguments) -> Result<()> {
    arguments.messages.apply();
    let mut files = Vec::new();
    for path in &arguments.paths {
        files.extend(reports_under(path)?);
    }
    let mut seen = HashSet::new();
    for file in &files {
        let report: Value = json::parse(file, &text::read(file)?, "SARIF report")?;
        let results = report["runs"][0]["results"].as_array();
        let results = results
            .ok_or_else(|| Diagnostic::new("this is not a SARIF report").at(Location::of(file)))?;
        for result in results
            .iter()
            .filter(|result| result["suppressions"][0].is_null())
        {
            let finding = diagnostic(result);
            let kind = result["ruleId"].as_str().unwrap_or_default();
            let is_error = result["level"] == "error";
            if seen.insert((
                finding.locations.first().cloned(),
                kind.to_owned(),
                is_error,
            )) {
                terminal::show_finding(&finding, kind, is_error);
            }
        }
    }
    terminal::say(&format!(
        "{} in {}\n",
        counted(seen.len(), "finding"),
        counted(files.len(), "report")
    ));
    Ok(())
}

fn reports_under(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry.map_err(|error| Diagnostic::io("search", path, &error.into()))?;
        if entry.file_name() == "findings.sarif" {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        let error = Diagnostic::new(format!(
            "there is no findings.sarif under {}",
            path.display()
        ));
        return Err(error.note("Bazel leaves them there with --nozip_undeclared_test_outputs"));
    }
    Ok(files)
}

fn diagnostic(result: &Value) -> Diagnostic {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let places = [
        items(&result["locations"]),
        items(&result["relatedLocations"]),
    ]
    .concat();
    let variants = items(&result["properties"]["variants"]);
    Diagnostic {
        locations: places.iter().map(location).collect(),
        variants: variants
            .iter()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect(),
        ..Diagnostic::new(result["message"]["text"].as_str().unwrap_or_default())
    }
}

fn location(place: &Value) -> Location {
    let physical = &place["physicalLocation"];
    let uri = physical["artifactLocation"]["uri"]
        .as_str()
        .unwrap_or_default();
    let number = |name: &str| {
        physical["region"][name]
            .as_u64()
            .and_then(|number| number.try_into().ok())
            .unwrap_or(0u32)
    };
    let file =
        Location::file(percent_decode_str(uri.trim_start_matches("file://")).decode_utf8_lossy());
    Location {
        line: number("startLine"),
        ..file
    }
    .at(
        number("startColumn"),
        number("endColumn").saturating_sub(number("startColumn")),
    )
    .labelled(place["message"]["text"].as_str().unwrap_or_default())
}
