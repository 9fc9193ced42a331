//! Reads an entry's `computed`, and puts each expression after those that it names.

use crate::build::source::identifiers;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::SourceFile;
use crate::support::yaml::Node;

/// A parameter or a setting whose value a Python expression gives.
pub struct Computed {
    pub name: String,
    pub code: String,
    pub location: Location,
}

pub fn read(pairs: &[(Node, Node)], file: &SourceFile) -> Result<Vec<Computed>, Diagnostic> {
    let one = |(key, value): &(Node, Node)| {
        let (name, code) = (key.text(), value.text());
        let error = |node: &Node, message: &str| Diagnostic::new(message).at(node.location(file));
        if name == "NAME" {
            Err(error(key, "`NAME` cannot be computed")
                .note("an axis's `SUFFIX` sets its part of the name"))
        } else if identifiers(&name).next() != Some(&name) {
            Err(error(
                key,
                "the name of a computed parameter must be an identifier",
            ))
        } else if value.scalar().is_none() {
            Err(error(value, "a computed value is one Python expression").note("put it in quotes"))
        } else if code.starts_with("${") {
            Err(error(value, "a computed value is plain Python")
                .note("remove the `${` and the `}`"))
        } else {
            Ok(Computed {
                name,
                code,
                location: value.location(file),
            })
        }
    };
    in_order(pairs.iter().map(one).collect::<Result<_, _>>()?)
}

/// An expression's own name means the value that it replaces.
fn in_order(mut waiting: Vec<Computed>) -> Result<Vec<Computed>, Diagnostic> {
    let mut ordered = Vec::new();
    while let Some(first) = waiting.first() {
        let first_free = |names: &dyn Fn(&str) -> String| {
            waiting.iter().position(|one| {
                let is_waiting =
                    |name: &str| name != one.name && waiting.iter().any(|other| other.name == name);
                !identifiers(&names(&one.code)).any(is_waiting)
            })
        };
        // A word in quotes may be a name, as in an f-string, but cannot close a circle.
        let outside_quotes =
            |code: &str| Vec::from_iter(code.split(['"', '\'']).step_by(2)).join(" ");
        let Some(next) = first_free(&str::to_owned).or_else(|| first_free(&outside_quotes)) else {
            let names =
                Vec::from_iter(waiting.iter().map(|one| format!("`{}`", one.name))).join(", ");
            return Err(
                Diagnostic::new(format!("{names} are computed from each other"))
                    .at(first.location.clone()),
            );
        };
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}
