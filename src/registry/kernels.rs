//! What registry templates see of clspv's kernels: all that a host needs to set arguments and dispatch.

use serde::Serialize;

use super::resources::{self, Binding, Constant};
use crate::manifest::{self, ArgumentKind, Interface, LiteralSampler, OpenCl, Place, PrintfString};

#[derive(Serialize)]
pub struct Kernel<'a> {
    pub name: &'a str,
    pub arguments: Vec<Argument<'a>>,
    pub bindings: Vec<Binding<'a>>,
    pub push_constant_size: u32,
    pub spec_constants: Vec<Constant<'a>>,
    /// Zeroes when the host chooses.
    pub required_local_size: [u32; 3],
    pub host_values: Vec<HostValue>,
    pub literal_samplers: &'a [LiteralSampler],
    pub printf_strings: &'a [PrintfString],
}

/// Stands for a set, a binding or a constant id that does not apply.
const NONE: u32 = u32::MAX;

/// A place as set, binding, offset and size.
fn numbers(place: Place) -> [u32; 4] {
    [
        place.set.unwrap_or(NONE),
        place.binding.unwrap_or(NONE),
        place.offset.unwrap_or(0),
        place.size.unwrap_or(0),
    ]
}

#[derive(Serialize)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub kind: ArgumentKind,
    pub type_name: &'a str,
    pub ordinal: u32,
    /// For a `local` pointer, the size is that of one element.
    pub place: [u32; 4],
    pub spec_id: u32,
}

#[derive(Serialize)]
pub struct HostValue {
    pub name: String,
    pub place: [u32; 4],
    /// For a buffer, its bytes, and what it starts with if that is not zeroes.
    pub buffer_size: usize,
    pub data: Vec<u8>,
}

pub fn kernels(interface: &Interface) -> Vec<Kernel<'_>> {
    let Some(program) = &interface.opencl else {
        return Vec::new();
    };
    program
        .kernels
        .iter()
        .map(|kernel| describe(kernel, program))
        .collect()
}

fn describe<'a>(kernel: &'a manifest::Kernel, program: &'a OpenCl) -> Kernel<'a> {
    let arguments = kernel.arguments.iter().map(|argument| Argument {
        name: &argument.name,
        kind: argument.kind,
        type_name: argument.type_name.as_deref().unwrap_or_default(),
        ordinal: argument.ordinal,
        place: numbers(Place {
            size: argument.element_size.or(argument.place.size),
            ..argument.place
        }),
        spec_id: argument.spec_id.unwrap_or(NONE),
    });
    let value = |name: String, place: &Place| HostValue {
        name,
        place: numbers(*place),
        buffer_size: 0,
        data: Vec::new(),
    };
    let mut host_values: Vec<_> = program
        .host_values
        .iter()
        .map(|(name, place)| value(name.clone(), place))
        .collect();
    for argument in &kernel.arguments {
        let named = argument
            .host_values
            .iter()
            .map(|(name, place)| value(format!("{}.{name}", argument.name), place));
        host_values.extend(named);
    }
    let bound = |place: &Place| {
        let mut slots = kernel
            .interface
            .bindings
            .iter()
            .map(|binding| (binding.set, binding.binding));
        place
            .slot()
            .is_none_or(|slot| slots.any(|bound| bound == slot))
    };
    for buffer in program.data.iter().filter(|data| bound(&data.place)) {
        let (name, data) = (buffer.name(), buffer.bytes().unwrap_or_default());
        host_values.push(HostValue {
            buffer_size: data.len(),
            data,
            ..value(name.into(), &buffer.place)
        });
    }
    let printf = program
        .printf
        .as_ref()
        .filter(|printf| bound(&printf.place));
    host_values.extend(printf.map(|printf| HostValue {
        buffer_size: printf.buffer_size as usize,
        ..value("printf".into(), &printf.place)
    }));
    Kernel {
        name: &kernel.name,
        arguments: arguments.collect(),
        bindings: resources::bindings(&kernel.interface),
        push_constant_size: kernel.interface.push_constant_size,
        spec_constants: resources::constants(&kernel.interface),
        required_local_size: kernel.required_local_size.unwrap_or_default(),
        host_values,
        literal_samplers: &program.literal_samplers,
        printf_strings: printf.map_or(&[], |printf| &printf.strings),
    }
}
