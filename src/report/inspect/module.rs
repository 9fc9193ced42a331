//! Describes one module, whoever made it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::build::toolchain;
use crate::manifest::{Binding, Layout, Member, Needs, StageVariable, Variant};
use crate::scenarios::subject::bare_variant;
use crate::spirv::binary::Module;
use crate::support::diagnostic::{Diagnostic, Location, printable};
use crate::support::source_file::file_name;
use crate::support::table::table;

fn about(path: &Path, message: impl ToString) -> Diagnostic {
    Diagnostic::new(message.to_string()).at(Location::of(path))
}

/// The module, and the bytes that it was read from.
pub fn read_module(path: &Path) -> Result<(Module, Vec<u8>), Diagnostic> {
    let bytes = crate::support::text::read_bytes(path)?;
    Ok((
        Module::from_bytes(&bytes).map_err(|error| about(path, error))?,
        bytes,
    ))
}

/// What a manifest would say of the module, and a warning if it is not valid.
pub fn as_variant(
    path: &Path,
    module: &Module,
    bytes: &[u8],
) -> Result<(Variant, Option<Diagnostic>), Diagnostic> {
    let mut variant =
        bare_variant(&file_name(path), module, bytes).map_err(|error| about(path, error))?;
    match toolchain::check(module, variant.target_env) {
        Ok(needs) => (variant.needs, variant.validated) = (needs, true),
        Err(cause) => return Ok((variant, Some(about(path, cause)))),
    }
    Ok((variant, None))
}

pub fn describe_variant(variant: &Variant) -> String {
    let mut out = format!(
        "{}: {} bytes, {}, sha256 {}\n",
        printable(&variant.name),
        variant.size,
        variant.target_env,
        variant.sha256
    );
    for (title, rows) in sections(variant)
        .into_iter()
        .filter(|(_, rows)| !rows.is_empty())
    {
        out += &format!("{title}:\n{}", table("  ", &rows));
    }
    out
}

/// A title and rows for each part of a variant's interface and needs. `diff` compares these.
pub fn sections(variant: &Variant) -> Vec<(&'static str, Vec<Vec<String>>)> {
    let interface = &variant.interface;
    let entry_points = interface.entry_points.iter().map(|entry| {
        let size = entry
            .local_size
            .map(|[x, y, z]| format!("local size {x} x {y} x {z}"));
        [entry.name.clone(), entry.stage.to_string()]
            .into_iter()
            .chain(size)
            .collect()
    });
    let located = |variable: &StageVariable| {
        vec![
            format!("location {}", variable.location),
            type_name(&variable.layout),
            variable.name.clone(),
        ]
    };
    let constants = interface.spec_constants.iter();
    let matrices = interface.cooperative_matrices.iter();
    let single = |count: u32, text: String| (count > 0).then(|| vec![text]).into_iter();
    let push = interface.push_constant_size;
    let mut sections = vec![
        ("entry points", entry_points.collect()),
        (
            "inputs",
            interface
                .entry_points
                .iter()
                .flat_map(|entry| &entry.inputs)
                .map(located)
                .collect(),
        ),
        (
            "outputs",
            interface
                .entry_points
                .iter()
                .flat_map(|entry| &entry.outputs)
                .map(located)
                .collect(),
        ),
        (
            "bindings",
            interface.bindings.iter().flat_map(binding_rows).collect(),
        ),
        (
            "push constants",
            single(push, format!("{push} bytes"))
                .chain(member_rows(&interface.push_constants, 1))
                .collect(),
        ),
        (
            "specialisation constants",
            constants
                .map(|c| {
                    vec![
                        format!("id {}", c.id),
                        c.element.to_string(),
                        c.name.clone(),
                        format!("= {}", c.default),
                    ]
                })
                .collect(),
        ),
        (
            "shared memory",
            single(
                interface.shared_memory_size,
                format!("{} bytes", interface.shared_memory_size),
            )
            .collect(),
        ),
        (
            "cooperative matrices",
            matrices
                .map(|m| {
                    vec![
                        m.role.to_string(),
                        m.element.to_string(),
                        format!("{} x {}", m.rows, m.columns),
                    ]
                })
                .collect(),
        ),
        (
            "needs",
            need_rows(&variant.needs, variant.required_subgroup_size),
        ),
    ];
    sections.splice(1..1, super::kernels::sections(interface.opencl.as_ref()));
    sections
}

fn need_rows(needs: &Needs, subgroup_size: Option<u32>) -> Vec<Vec<String>> {
    let size: BTreeSet<String> = subgroup_size.iter().map(u32::to_string).collect();
    let lists = [
        ("capability", &needs.capabilities),
        ("SPIR-V extension", &needs.extensions),
        ("feature", &needs.features),
        ("device extension", &needs.device_extensions),
        ("property", &needs.properties),
        ("subgroup operation", &needs.subgroup_operations),
        ("subgroup size", &size),
    ];
    lists
        .iter()
        .flat_map(|(kind, names)| {
            names
                .iter()
                .map(|name| vec![kind.to_string(), name.clone()])
        })
        .collect()
}

fn binding_rows(binding: &Binding) -> Vec<Vec<String>> {
    let count = match binding.count {
        1 => String::new(),
        count => array_suffix(count),
    };
    let mut details = vec![binding.access.to_string()];
    if let Some(image) = &binding.image {
        let traits = [
            (image.arrayed, "arrayed"),
            (image.multisampled, "multisampled"),
            (image.depth, "depth"),
        ];
        details.extend([
            image.dimension.to_string(),
            image
                .format
                .clone()
                .unwrap_or_else(|| image.sampled_type.to_string()),
        ]);
        details.extend(
            traits
                .into_iter()
                .filter(|(has, _)| *has)
                .map(|(_, name)| name.to_owned()),
        );
    }
    let slot = format!("set {} binding {}", binding.set, binding.binding);
    let head = vec![
        slot,
        format!("{}{count}", binding.descriptor_type),
        binding.name.clone(),
        details.join(" "),
    ];
    [head]
        .into_iter()
        .chain(member_rows(&binding.members, 1))
        .chain(binding.aliases.iter().flat_map(binding_rows))
        .collect()
}

fn member_rows(members: &[Member], depth: usize) -> Vec<Vec<String>> {
    let rows = |member: &Member| {
        let stride = (member.layout.stride > 0).then(|| format!("stride {}", member.layout.stride));
        let head = [
            format!("{}offset {}", "  ".repeat(depth), member.offset),
            type_name(&member.layout),
            member.name.clone(),
        ];
        [head.into_iter().chain(stride).collect()]
            .into_iter()
            .chain(member_rows(&member.layout.members, depth + 1))
    };
    members.iter().flat_map(rows).collect()
}

fn array_suffix(length: u32) -> String {
    if length == 0 {
        "[]".into()
    } else {
        format!("[{length}]")
    }
}

/// Such as `float32x4[8]`; a matrix gives its columns, then its rows.
fn type_name(layout: &Layout) -> String {
    let shape: String = [layout.columns, layout.components]
        .iter()
        .filter(|&&count| count > 1)
        .map(|count| format!("x{count}"))
        .collect();
    let arrays: String = layout
        .lengths
        .iter()
        .map(|&length| array_suffix(length))
        .collect();
    format!(
        "{}{shape}{arrays}{}",
        layout.element,
        if layout.row_major { " row_major" } else { "" }
    )
}
