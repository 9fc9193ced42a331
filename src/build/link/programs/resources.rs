//! Holds the bindings and the push constants of a program's stages against each other.

use super::member::{Member, disagreement, type_name};
use crate::manifest::{self, Binding, Layout};
use crate::support::diagnostic::Diagnostic;

pub fn disagreements(members: &[Member]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (index, later) in members.iter().enumerate() {
        for earlier in &members[..index] {
            let pair = [later, earlier];
            let [ours, theirs] = pair.map(|member| &member.variant.interface);
            errors.extend(of_blocks(
                "the push constants",
                pair,
                [&ours.push_constants, &theirs.push_constants],
            ));
            for binding in &ours.bindings {
                let other = theirs
                    .bindings
                    .iter()
                    .find(|other| other.slot() == binding.slot());
                errors.extend(other.and_then(|other| of_bindings(pair, [binding, other])));
            }
        }
    }
    errors
}

fn of_bindings(
    members: [&Member; 2],
    bindings @ [one, other]: [&Binding; 2],
) -> Option<Diagnostic> {
    let what = format!("binding {} of set {}", one.binding, one.set);
    let differs = |seen: fn(&Binding) -> String| {
        Some(disagreement(
            &what,
            [0, 1].map(|side| {
                (
                    members[side],
                    bindings[side].name.as_str(),
                    seen(bindings[side]),
                )
            }),
        ))
    };
    let image = |binding: &Binding| {
        let image = binding.image.iter().map(|image| {
            let flags = [
                (image.arrayed, " arrayed"),
                (image.multisampled, " multisampled"),
            ];
            let flags = String::from_iter(
                flags
                    .iter()
                    .filter(|(is_set, _)| *is_set)
                    .map(|(_, word)| *word),
            );
            format!(
                "a {}{flags} image of {}",
                image.dimension,
                image.format.as_deref().unwrap_or(image.sampled_type.name())
            )
        });
        image.collect()
    };
    let images_agree = one
        .image
        .as_ref()
        .zip(other.image.as_ref())
        .is_none_or(|(a, b)| {
            (a.dimension, a.arrayed, a.multisampled, a.sampled_type)
                == (b.dimension, b.arrayed, b.multisampled, b.sampled_type)
                && (a.format == b.format || a.format.is_none() || b.format.is_none())
        });
    if one.descriptor_type.served_by() != other.descriptor_type.served_by() {
        differs(|binding| format!("a {}", binding.descriptor_type.name().replace('_', " ")))
    } else if !images_agree {
        differs(image)
    } else {
        of_blocks(&what, members, [&one.members, &other.members])
    }
}

fn of_blocks(
    block: &str,
    members: [&Member; 2],
    [ours, theirs]: [&[manifest::Member]; 2],
) -> Option<Diagnostic> {
    let pair = clash(ours, theirs)?;
    let side = |side: usize| {
        let manifest::Member {
            name,
            offset,
            layout,
        } = pair[side];
        let mut seen = format!("`{} {name}` at offset {offset}", type_name(layout));
        if pair[0].layout.stride != pair[1].layout.stride && layout.stride > 0 {
            seen += &format!(" with a stride of {}", layout.stride);
        }
        (members[side], name.as_str(), seen)
    };
    let what = if pair[0].layout.members.is_empty() || pair[1].layout.members.is_empty() {
        format!("a member of {block}")
    } else {
        format!("a structure whose own members differ, in {block},")
    };
    Some(disagreement(&what, [0, 1].map(side)))
}

/// A stage may leave members out. Two that share a name or a byte must lie at one offset, and have one type.
fn clash<'a>(
    ours: &'a [manifest::Member],
    theirs: &'a [manifest::Member],
) -> Option<[&'a manifest::Member; 2]> {
    let end = |member: &manifest::Member| match member.layout.lengths.first() {
        Some(0) => u32::MAX,
        _ => member.offset.saturating_add(member.layout.size()),
    };
    let mut pairs = ours
        .iter()
        .flat_map(|one| theirs.iter().map(move |other| [one, other]));
    pairs.find(|[one, other]| {
        let are_related = (one.name == other.name && !one.name.is_empty())
            || (one.offset < end(other) && other.offset < end(one));
        are_related && (one.offset != other.offset || !is_alike(&one.layout, &other.layout))
    })
}

/// The outermost length may differ, since a stage may read only the start of an array.
fn is_alike(one: &Layout, other: &Layout) -> bool {
    let bare = |layout: &Layout| Layout {
        lengths: layout.lengths.iter().skip(1).copied().collect(),
        members: Vec::new(),
        ..layout.clone()
    };
    bare(one) == bare(other) && clash(&one.members, &other.members).is_none()
}
