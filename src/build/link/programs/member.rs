//! One stage of a program, and the words for what it declares.

use crate::build::compile::Membership;
use crate::manifest::{ElementType, Layout, Variant};
use crate::support::diagnostic::{Diagnostic, Location};

pub struct Member<'a> {
    pub variant: &'a Variant,
    pub membership: &'a Membership,
}

impl Member<'_> {
    /// The line that puts it into the program.
    pub fn declared(&self) -> Location {
        self.membership
            .programs
            .place
            .clone()
            .labelled(&self.variant.name)
    }

    pub fn stage(&self) -> String {
        format!("the {} stage", self.variant.stage.name().replace('_', " "))
    }
}

/// Each side is a stage, its name for `what`, and how it sees that. The first is the one that is blamed.
pub fn disagreement(what: &str, sides: [(&Member, &str, String); 2]) -> Diagnostic {
    let [one, other] = sides
        .each_ref()
        .map(|(member, _, seen)| format!("{seen} in {}", member.stage()));
    let error = Diagnostic::new(format!("{what} is {one}, but {other}"));
    sides.iter().fold(error, |error, (member, name, seen)| {
        error.at(member.membership.place_of(name).labelled(seen))
    })
}

/// A type much as GLSL writes it.
pub fn type_name(layout: &Layout) -> String {
    use ElementType::*;
    let (scalar, prefix) = match layout.element {
        Float32 => ("float", ""),
        Float64 => ("double", "d"),
        Int32 => ("int", "i"),
        Uint32 => ("uint", "u"),
        other => (other.name(), other.name()),
    };
    let name = match (layout.columns, layout.components) {
        (1, 1) => scalar.to_owned(),
        (1, length) => format!("{prefix}vec{length}"),
        (columns, rows) if layout.row_major => format!("row-major {prefix}mat{columns}x{rows}"),
        (columns, rows) => format!("{prefix}mat{columns}x{rows}"),
    };
    layout
        .lengths
        .iter()
        .fold(name, |name, length| format!("{name}[{length}]"))
        .replace("[0]", "[]")
}
