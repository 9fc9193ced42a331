//! Words a failure of a template's Python, at the lines that the user wrote.

use super::ExpansionJob;
use super::error::{ExpandError, ExpandFault};
use super::names::{prelude_names, python_names};
use super::translate::{TEMPLATE, Translation};
use crate::build::source::identifiers;
use crate::support::diagnostic::Diagnostic;
use crate::support::limits;
use crate::support::python::{self, Cause, Failure, Place};

pub fn explain(job: &ExpansionJob, failure: &Failure) -> ExpandError {
    let translation = Translation::of(&job.lines().unwrap_or_default());
    let locate = |place: &Place| match place.script {
        TEMPLATE => translation
            .origin(place.line)
            .map(|at| job.template.line(at.line).at(at.column, at.width)),
        prelude => Some(job.preludes.get(prelude - 1)?.line(place.line as u32)),
    };
    let innermost = failure.places.first();
    let mut place = innermost
        .and_then(locate)
        .unwrap_or_else(|| job.template.line(0));
    let in_template = failure.places.iter().find(|place| place.script == TEMPLATE);
    let caller = in_template
        .filter(|_| in_template != innermost)
        .and_then(locate);

    let report = Diagnostic::new(failure.cause.to_string());
    let mut report = match &failure.cause {
        Cause::Time => {
            // Where in a loop the time ran out is chance.
            if innermost.is_some_and(|place| place.script == TEMPLATE) {
                place =
                    enclosing_loop(job, place.line).map_or(place, |line| job.template.line(line));
            }
            Diagnostic::new(format!(
                "the template ran past the time limit of {} s",
                limits::TEMPLATE_TIME.as_secs()
            ))
        }
        Cause::Memory => Diagnostic::new(format!(
            "the template went over the memory limit of {} MiB",
            limits::TEMPLATE_MEMORY >> 20
        )),
        Cause::UnknownName(name) if matches!(name.as_str(), "end" | "endif" | "endfor") => {
            report.note("a block ends where its indentation does; remove this line")
        }
        Cause::UnknownName(name) => {
            place = place.at_word(name);
            let written = python_names(&job.template);
            let in_preludes = job
                .preludes
                .iter()
                .flat_map(|prelude| identifiers(&prelude.text));
            let known = written
                .iter()
                .chain(job.parameters.keys())
                .map(String::as_str);
            report.suggest(name, known.chain(in_preludes).chain(prelude_names()))
        }
        Cause::Syntax(_) if place.text.trim_start().starts_with("$ ") => {
            report.note("to Python, a space after the `$` is indentation")
        }
        Cause::Refused(_) => report
            .note("templates run with no files, clock, network, environment or randomness")
            .note(format!("they can import {}", python::OFFERED.join(", "))),
        Cause::Syntax(_) | Cause::Raised(_) | Cause::Internal(_) => report,
    };
    report.locations.extend(
        [place]
            .into_iter()
            .chain(caller.map(|caller| caller.labelled("called from here"))),
    );
    ExpandError {
        report: report.into(),
        kind: match failure.cause {
            Cause::Syntax(_) => ExpandFault::Syntax,
            Cause::UnknownName(_) => ExpandFault::UnknownName,
            Cause::Time => ExpandFault::OutOfTime,
            _ => ExpandFault::Other,
        },
    }
}

/// The outermost `$while` or `$for` whose block holds `line`.
fn enclosing_loop(job: &ExpansionJob, line: u32) -> Option<u32> {
    let (mut depth, mut found) = (usize::MAX, None);
    let lines: Vec<&str> = job.template.text.lines().take(line as usize).collect();
    for (index, text) in lines
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, text)| !text.trim().is_empty())
    {
        let indentation = text.len() - text.trim_start().len();
        if indentation < depth {
            depth = indentation;
            let is_loop = ["$while ", "$for "]
                .iter()
                .any(|start| text.trim_start().starts_with(start));
            found = is_loop.then_some(index as u32 + 1).or(found);
        }
    }
    found
}
