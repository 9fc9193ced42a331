//! Turns faults into findings at the user's lines, unless a comment there accepts them.

use super::lines::{Line, Lines};
use crate::devices::simulator::observers::{Fault, Words};
use crate::devices::simulator::program::{Program, Site};
use crate::manifest::target::Stage;
use crate::report::{Finding, FindingKind, Place, Severity, add_finding};
use crate::support::diagnostic::Location;

/// A fault in words, with no line yet.
pub struct Sighting {
    pub kind: FindingKind,
    pub words: Words,
    pub inputs: String,
}

impl Sighting {
    pub fn of(fault: &Fault, program: &Program, stage: Stage, inputs: String) -> Self {
        Self {
            kind: fault.cause.kind(),
            words: fault.words(program, stage),
            inputs,
        }
    }
}

pub struct Findings<'a> {
    lines: &'a Lines,
    list: Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub fn new(lines: &'a Lines) -> Self {
        Self {
            lines,
            list: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        Sighting {
            kind,
            words,
            inputs,
        }: Sighting,
        severity: Severity,
    ) {
        let mut lines = words
            .labels
            .iter()
            .filter_map(|&(site, _)| self.lines.at(site));
        if lines.any(|line| allows(line, kind)) {
            return;
        }
        let place = |(site, label): (Site, String)| {
            let location: &Location = self
                .lines
                .at(site)
                .map_or(&self.lines.template, |line| &line.location);
            Place(location.clone().at_word(&words.subject).labelled(label))
        };
        let mut places = words.labels.into_iter().map(place);
        let finding = Finding {
            kind,
            severity,
            place: places.next().expect("a fault has its own site"),
            message: words.message,
            related: places.next(),
            inputs,
        };
        add_finding(&mut self.list, finding);
    }

    pub fn into_list(self) -> Vec<Finding> {
        self.list
    }
}

/// A comment after code speaks only for its own line.
fn allows(line: &Line, kind: FindingKind) -> bool {
    let above = Some(&line.above).filter(|text| text.trim_start().starts_with("//"));
    [&line.location.text]
        .into_iter()
        .chain(above)
        .flat_map(|text| allowed_in(text))
        .any(|name| name == kind.name())
}

/// The names in a line's `// spvkiln: allow(A, B)`.
pub fn allowed_in(line: &str) -> impl Iterator<Item = &str> {
    let list = || {
        let (_, directive) = line.split_once("//")?.1.split_once("spvkiln:")?;
        Some(
            directive
                .trim_start()
                .strip_prefix("allow(")?
                .split_once(')')?
                .0,
        )
    };
    list()
        .into_iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
}
