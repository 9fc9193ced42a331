//! Describes the kernels of a module that clspv made.

use crate::manifest::{Argument, Kernel, OpenCl, Place};

type Rows = Vec<Vec<String>>;

/// A title and rows for each part; all are empty for any other module.
pub fn sections(program: Option<&OpenCl>) -> [(&'static str, Rows); 4] {
    let none = OpenCl::default();
    let program = program.unwrap_or(&none);
    let values = program
        .host_values
        .iter()
        .map(|(name, at)| vec![name.clone(), place(at)]);
    let data = program.data.iter().map(|data| {
        vec![
            data.name().into(),
            place(&data.place),
            format!("{} bytes", data.hex.len() / 2),
        ]
    });
    let buffer = program.printf.iter().map(|printf| {
        vec![
            "printf".into(),
            place(&printf.place),
            format!("{} bytes", printf.buffer_size),
        ]
    });
    let samplers = program.literal_samplers.iter().map(|sampler| {
        let coordinates = if sampler.normalized {
            "normalized"
        } else {
            "unnormalized"
        };
        let slot = format!("set {} binding {}", sampler.set, sampler.binding);
        vec![
            slot,
            coordinates.into(),
            sampler.addressing.to_string(),
            sampler.filter.to_string(),
        ]
    });
    let strings = program.printf.iter().flat_map(|printf| &printf.strings);
    [
        (
            "kernels",
            program.kernels.iter().flat_map(kernel_rows).collect(),
        ),
        (
            "supplied by the host",
            values.chain(data).chain(buffer).collect(),
        ),
        ("literal samplers", samplers.collect()),
        (
            "printf strings",
            strings
                .map(|string| vec![format!("id {}", string.id), format!("{:?}", string.text)])
                .collect(),
        ),
    ]
}

fn kernel_rows(kernel: &Kernel) -> Rows {
    let row = |argument: &Argument| {
        let at = argument.spec_id.map_or_else(
            || place(&argument.place),
            |id| format!("length from id {id}"),
        );
        let type_name = argument.type_name.clone().unwrap_or_default();
        vec![
            format!("  {} {}", argument.ordinal, argument.name),
            type_name,
            argument.kind.to_string(),
            at,
        ]
    };
    [vec![kernel.name.clone()]]
        .into_iter()
        .chain(kernel.arguments.iter().map(row))
        .collect()
}

fn place(place: &Place) -> String {
    let slot = place
        .slot()
        .map_or("push constants".into(), |(set, binding)| {
            format!("set {set} binding {binding}")
        });
    match place.offset.zip(place.size) {
        Some((offset, size)) => format!("{slot}, {size} bytes at {offset}"),
        None => slot,
    }
}
