//! Holds the inputs of a stage against the outputs of the one before it.

use std::collections::HashMap;

use super::member::{Member, disagreement, type_name};
use crate::build::compile::NARROWING;
use crate::manifest::{LOCATIONS, Lane, StageVariable};
use crate::support::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Meeting {
    pub errors: Vec<Diagnostic>,
    /// Whether an input is a shorter vector than its output.
    pub narrows: bool,
}

/// The 32-bit words that a lane takes, counted from location 0.
fn words(lane: &Lane) -> std::ops::Range<u32> {
    let first = 4 * lane.location + lane.component;
    first..first + lane.components * lane.element.size().div_ceil(4)
}

pub fn meet(earlier: &Member, later: &Member) -> Meeting {
    let mut meeting = Meeting::default();
    let mut lanes_of = |member: &Member, variable: &StageVariable| {
        variable.lanes().unwrap_or_else(|| {
            let error = Diagnostic::new(format!(
                "`{}` goes past location {LOCATIONS}",
                variable.name
            ));
            meeting
                .errors
                .push(error.at(member.membership.place_of(&variable.name)));
            Vec::new()
        })
    };
    let [writer, reader] =
        [earlier, later].map(|member| member.variant.interface.entry_points.iter().take(1));
    let outputs = Vec::from_iter(
        writer
            .flat_map(|entry| &entry.outputs)
            .map(|output| (output, lanes_of(earlier, output))),
    );
    let inputs = Vec::from_iter(
        reader
            .flat_map(|entry| &entry.inputs)
            .map(|input| (input, lanes_of(later, input))),
    );
    let mut written = HashMap::new();
    for (output, lanes) in &outputs {
        written.extend(
            lanes
                .iter()
                .flat_map(|lane| words(lane).map(move |word| (word, (*output, lane)))),
        );
    }
    for (input, lanes) in &inputs {
        let mut fault_of = |lane: &Lane| {
            let location = format!("location {}", lane.location);
            let Some(&(output, theirs)) = words(lane).find_map(|word| written.get(&word)) else {
                let message = format!(
                    "{} reads {location}, which {} does not write",
                    later.stage(),
                    earlier.stage()
                );
                return Some(Diagnostic::new(message).at(later.membership.place_of(&input.name)));
            };
            let is_met = words(lane).all(|word| {
                written
                    .get(&word)
                    .is_some_and(|(_, own)| own.element == lane.element)
            });
            let narrows = theirs.components > lane.components;
            let sides = [(later, *input), (earlier, output)]
                .map(|(member, own)| (member, own.name.as_str(), type_name(&own.layout)));
            if !is_met {
                return Some(disagreement(&location, sides));
            } else if narrows && !later.membership.may_narrow {
                return Some(
                    disagreement(&location, sides)
                        .note(format!("that takes {NARROWING}, which the profile lacks")),
                );
            }
            meeting.narrows |= narrows;
            None
        };
        let fault = lanes.iter().find_map(&mut fault_of);
        meeting.errors.extend(fault);
    }
    meeting
}
