//! Gives an OpenCL kernel's structures the members that a case declares. clspv's module may hold them as plain words.

use std::borrow::Cow;

use super::case::{Case, Located};
use crate::manifest::{Argument, ElementType, Interface, Layout, Member};
use crate::scenarios::subject::Subject;
use crate::spirv::reflect::opencl_types::{source_type, stride};
use crate::support::diagnostic::Diagnostic;

/// The layout that OpenCL C gives a structure of these types, such as `int` and `float4[2]`. Its size is its stride.
pub fn layout_of(types: &[Located<String>]) -> Result<Layout, Diagnostic> {
    let (mut members, mut end, mut alignment) = (Vec::new(), 0u32, 1);
    for Located { value, location } in types {
        let (name, length) = value
            .strip_suffix(']')
            .and_then(|rest| rest.split_once('['))
            .unwrap_or((value, "1"));
        let length = length.parse::<u16>().ok().filter(|&length| length > 0);
        let Some((element, length)) = source_type(name).zip(length) else {
            let error = Diagnostic::new(format!(
                "`{value}` is not a scalar or vector type of OpenCL C, or an array of one"
            ));
            return Err(error.at(location.clone()));
        };
        let step = stride(&element);
        let offset = end.checked_next_multiple_of(step).unwrap_or(u32::MAX);
        (end, alignment) = (
            offset.saturating_add(step * u32::from(length)),
            alignment.max(step),
        );
        let layout = Layout {
            lengths: vec![length.into()],
            stride: step,
            ..element
        };
        members.push(Member {
            name: String::new(),
            offset,
            layout,
        });
    }
    Ok(Layout {
        members,
        stride: end.checked_next_multiple_of(alignment).unwrap_or(u32::MAX),
        ..Layout::scalar(ElementType::Struct)
    })
}

fn base_type(argument: &Argument) -> &str {
    argument
        .type_name
        .as_deref()
        .unwrap_or_default()
        .trim_end_matches('*')
}

fn member_for<'a>(interface: &'a mut Interface, argument: &Argument) -> Option<&'a mut Member> {
    let bound = interface
        .bindings
        .iter_mut()
        .flat_map(|binding| &mut binding.members);
    bound
        .chain(&mut interface.push_constants)
        .find(|member| member.name == argument.name)
}

/// Whether the module has lost what the members are.
fn is_words(layout: &Layout) -> bool {
    let is_word = |member: &Member| {
        matches!(
            member.layout.element,
            ElementType::Uint32 | ElementType::Uint8
        )
    };
    layout.element == ElementType::Struct && layout.members.iter().all(is_word)
}

/// `subject` has only the kernel that the case runs.
pub fn with_structs<'a>(
    case: &Case,
    subject: Cow<'a, Subject>,
) -> Result<Cow<'a, Subject>, Diagnostic> {
    let kernels = subject
        .variant
        .interface
        .opencl
        .iter()
        .flat_map(|program| &program.kernels);
    let mut arguments = Vec::from_iter(kernels.flat_map(|kernel| kernel.arguments.clone()));
    arguments.retain(|argument| {
        !base_type(argument).is_empty() && source_type(base_type(argument)).is_none()
    });
    if let Some((name, _)) = case.structs.iter().find(|(name, _)| {
        !arguments
            .iter()
            .any(|argument| base_type(argument) == name.value)
    }) {
        let error = Diagnostic::new(format!(
            "no argument of the kernel has the type `{}`",
            name.value
        ));
        return Err(error
            .at(name.location.clone())
            .suggest(&name.value, arguments.iter().map(base_type)));
    } else if arguments.is_empty() {
        return Ok(subject);
    }
    let mut subject = subject.into_owned();
    let interface = &mut subject.variant.interface;
    let mut flattened = arguments.clone();
    flattened.retain(|argument| {
        member_for(interface, argument)
            .is_some_and(|member| member.layout.lengths.is_empty() && is_words(&member.layout))
    });
    for argument in &arguments {
        let ty = base_type(argument);
        let declared = case.structs.iter().find(|(name, _)| name.value == ty);
        let given = [&case.push, &case.sizes, &case.inputs, &case.expect]
            .into_iter()
            .flatten()
            .find(|entry| entry.name == argument.name);
        match (declared, given, member_for(interface, argument)) {
            (Some((name, layout)), _, Some(member)) => {
                member.layout = placed(layout, argument, &member.layout)
                    .map_err(|error| error.at(name.location.clone()))?
            }
            (None, Some(entry), _) if flattened.iter().any(|other| base_type(other) == ty) => {
                let error = Diagnostic::new(format!(
                    "clspv has not kept the types of the members of `{ty}`"
                ));
                let advice =
                    format!("list them in the case, as in `structs: {{{ty}: [int, 'float[3]']}}`");
                return Err(error.at(entry.location.clone()).note(advice));
            }
            _ => {}
        }
    }
    Ok(Cow::Owned(subject))
}

/// The declared structure in the place of `reflected`: by value, or as the elements of a buffer.
fn placed(
    declared: &Layout,
    argument: &Argument,
    reflected: &Layout,
) -> Result<Layout, Diagnostic> {
    match argument.place.size {
        Some(size) if size != declared.stride => Err(Diagnostic::new(format!(
            "these members take {} bytes, but `{}` has {size}",
            declared.stride, argument.name
        ))),
        Some(_) => Ok(Layout {
            stride: 0,
            ..declared.clone()
        }),
        None => Ok(Layout {
            lengths: vec![reflected.size() / declared.stride.max(1)],
            ..declared.clone()
        }),
    }
}
