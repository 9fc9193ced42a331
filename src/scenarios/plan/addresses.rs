//! Gives each buffer address among a variant's settings a buffer to point at.

use super::{Part, Plan};
use crate::dispatch::data::{Scalar, Shape};
use crate::dispatch::job::{Kind, Link, Resource};
use crate::manifest::{Argument, ArgumentKind, ElementType, Interface, Layout, Member};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction, UnaryOp};
use crate::spirv::reflect::{opencl_types, pointee_at};
use rspirv::spirv::{Decoration, Op, StorageClass};
use std::collections::{BTreeSet, HashMap};

const BUFFER_BYTES: usize = 64 << 10;
/// Further addresses go round these buffers.
const MOST_BUFFERS: usize = 16;

/// The members whose integers are made into addresses.
#[derive(Default)]
struct Converted {
    /// An unoptimised module may read them from a local copy of their struct, which has only their names.
    names: BTreeSet<String>,
    /// An optimised one has no names. Each has its block's set and binding, and its offset in the first of any elements.
    places: BTreeSet<(Option<(u32, u32)>, usize)>,
}

impl Converted {
    /// Adds the member that `pointer` and then the indexes `further` lead to.
    fn add(&mut self, index: &Index, mut pointer: Id, further: &[u32]) {
        let mut steps = further.to_vec();
        while let Some(Instruction::AccessChain { base, indexes, .. }) = index.get(pointer)
            && index.is_defined_before(base, pointer)
        {
            let number = |&step| index.constant(step).unwrap_or(0) as u32;
            steps.splice(..0, indexes.iter().map(number));
            pointer = base;
        }
        let Some((class, mut ty)) = index.pointee(pointer) else {
            return;
        };
        let mut offset = 0;
        for step in steps {
            match index.get(ty) {
                Some(Instruction::TypeStruct { member_types, .. }) => {
                    self.names.insert(index.name(ty, Some(step)));
                    let own = index.decoration(ty, Some(step), Decoration::Offset);
                    offset += own.unwrap_or(0) as usize;
                    match member_types.get(step as usize) {
                        Some(&member) => ty = member,
                        None => return,
                    }
                }
                Some(Instruction::TypeArray { element_type, .. }) => ty = element_type,
                _ => break,
            }
        }
        let slot = index.slot(pointer);
        if slot.is_some() || class == StorageClass::PushConstant {
            self.places.insert((slot, offset));
        }
    }
}

/// Adds the name and the offset of each address. A shader that follows addresses may also hold them as integers.
/// `first_start` is where the members start in the first of any elements.
fn find(
    members: &[Member],
    [start, first_start]: [usize; 2],
    arguments: &[&Argument],
    is_converted: &dyn Fn(&str, usize) -> bool,
    found: &mut Vec<(String, usize)>,
) {
    for Member {
        name,
        offset,
        layout,
    } in members
    {
        let count = layout
            .lengths
            .first()
            .map_or(1, |&length| length.clamp(1, MOST_BUFFERS as u32));
        let first = first_start + *offset as usize;
        let is_address = layout.element == ElementType::Pointer
            || (layout.element == ElementType::Uint64 && is_converted(name, first))
            || arguments.iter().any(|argument| argument.name == *name);
        for at in 0..count as usize {
            let offset = start + *offset as usize + at * layout.stride as usize;
            if is_address && layout.lengths.is_empty() {
                found.push((name.clone(), offset));
            } else if is_address {
                found.push((format!("{name}[{at}]"), offset));
            } else if found.len() < MOST_BUFFERS * MOST_BUFFERS {
                find(
                    &layout.members,
                    [offset, first],
                    arguments,
                    is_converted,
                    found,
                )
            }
        }
    }
}

/// Of a sum, the first term is taken for the address.
fn converted_members(index: &Index) -> Converted {
    let mut pending = Vec::new();
    let mut stored = HashMap::<Id, Vec<Id>>::new();
    let mut parameters = HashMap::<Id, Vec<Id>>::new();
    let mut calls = Vec::new();
    let mut function = Id(0);
    for encoded in index.module.code() {
        match encoded.decode() {
            Instruction::Unary {
                op: UnaryOp::ConvertUToPtr,
                operand,
                ..
            } => pending.push(operand),
            Instruction::Store {
                pointer, object, ..
            } => stored.entry(pointer).or_default().push(object),
            Instruction::Function { result, .. } => function = result,
            Instruction::FunctionParameter { result, .. } => {
                parameters.entry(function).or_default().push(result)
            }
            Instruction::FunctionCall {
                function,
                arguments,
                ..
            } => calls.push((function, arguments)),
            _ => {}
        }
    }
    for (function, arguments) in calls {
        for (&parameter, &argument) in parameters
            .get(&function)
            .into_iter()
            .flatten()
            .zip(arguments)
        {
            stored.entry(parameter).or_default().push(argument);
        }
    }
    let mut converted = Converted::default();
    let mut seen = BTreeSet::new();
    while let Some(id) = pending.pop() {
        pending.extend(stored.remove(&id).into_iter().flatten());
        match index.get(id).filter(|_| seen.insert(id)) {
            Some(
                Instruction::Load { pointer: from, .. }
                | Instruction::Binary { left: from, .. }
                | Instruction::CopyObject { operand: from, .. },
            ) => pending.push(from),
            Some(Instruction::Phi { sources, .. }) => {
                pending.extend(sources.iter().map(|source| source.value))
            }
            Some(Instruction::Select {
                if_true, if_false, ..
            }) => pending.extend([if_true, if_false]),
            Some(Instruction::AccessChain { .. }) => converted.add(index, id, &[]),
            Some(Instruction::CompositeExtract {
                composite, indexes, ..
            }) => {
                if let Some(Instruction::Load { pointer, .. }) = index.get(composite) {
                    converted.add(index, pointer, indexes);
                }
            }
            _ => {}
        }
    }
    converted
}

/// As many as there is room for. What has no known type is taken for words.
fn shape_of(pointee: Option<Layout>) -> Shape {
    let typed = pointee.filter(|layout| layout.columns <= 1).map(|layout| {
        let stride = layout.size() as usize;
        match layout.element {
            ElementType::Struct if layout.lengths.is_empty() => {
                (Shape::block(&layout.members), stride)
            }
            _ => (
                Shape::block(&[Member {
                    name: String::new(),
                    offset: 0,
                    layout,
                }]),
                stride,
            ),
        }
    });
    let (inner, stride) = match typed {
        Some((shape, _)) if shape.open().is_some() => return shape,
        Some((shape, stride @ 1..=BUFFER_BYTES)) => (shape, stride),
        _ => (Shape::Scalar(Scalar::Uint(4)), 4),
    };
    Shape::Array {
        length: None,
        stride,
        inner: Box::new(inner),
    }
}

impl Plan {
    pub(super) fn supply_addresses(&mut self, interface: &Interface) {
        let first = self.parts.len();
        let module = self.job.module.clone();
        let index = Index::new(&module);
        let converted = converted_members(&index);
        let kernels = interface.opencl.iter().flat_map(|program| &program.kernels);
        let is_pointer = |argument: &&Argument| {
            matches!(
                argument.kind,
                ArgumentKind::PointerPushConstant | ArgumentKind::PointerUniform
            )
        };
        let arguments = Vec::from_iter(
            kernels
                .flat_map(|kernel| &kernel.arguments)
                .filter(is_pointer),
        );
        let bound = (interface.bindings.iter().zip(&self.job.slots)).map(|(binding, slot)| {
            (
                slot.resources.first().copied(),
                Some(binding.slot()),
                &binding.members,
            )
        });
        for (holder, slot, members) in Vec::from_iter(
            [(None, None, &interface.push_constants)]
                .into_iter()
                .chain(bound),
        ) {
            let mut found = Vec::new();
            let is_converted = |name: &str, offset| {
                (!name.is_empty() && converted.names.contains(name))
                    || converted.places.contains(&(slot, offset))
            };
            find(members, [0; 2], &arguments, &is_converted, &mut found);
            for (name, offset) in found {
                let target = first + self.job.addresses.len() % MOST_BUFFERS;
                self.job.addresses.push(Link {
                    holder,
                    offset,
                    target,
                    distance: 0,
                });
                if target == self.parts.len() {
                    let pointee = match arguments.iter().find(|argument| argument.name == name) {
                        Some(argument) => element_of(argument),
                        None => pointee_at(&index, slot, offset as u32),
                    };
                    self.add_pointee(&name, shape_of(pointee));
                }
            }
        }
        // A kernel's argument goes by its name wherever it is, so that name must mean the buffer alone.
        if let Shape::Struct(fields) = &mut self.push {
            fields.retain(|field| !arguments.iter().any(|argument| argument.name == field.name));
        }
    }

    /// Adds a buffer that a case declares. What it holds is known only if the module follows addresses to one type.
    pub(super) fn add_addressed(&mut self, name: &str) {
        let index = Index::new(&self.job.module);
        let mut elements = Vec::new();
        for pointer in index.module.every_global(Op::TypePointer) {
            if let Instruction::TypePointer {
                storage_class: StorageClass::PhysicalStorageBuffer,
                pointee,
                ..
            } = pointer
                && let (scalar, _) = index.components(pointee)
                && (index.is(scalar, Op::TypeFloat) || index.is(scalar, Op::TypeInt))
            {
                elements.push(index.element_type(scalar));
            }
        }
        elements.dedup();
        let only = <[_; 1]>::try_from(elements).ok();
        self.add_pointee(
            name,
            shape_of(only.map(|[element]| Layout::scalar(element))),
        );
    }

    /// A case calls it by the name of its address.
    fn add_pointee(&mut self, name: &str, shape: Shape) {
        let size = shape.open().map_or(BUFFER_BYTES, |(offset, stride, _)| {
            offset + BUFFER_BYTES.next_multiple_of(stride.max(1))
        });
        self.parts.push(Part {
            views: vec![(name.to_owned(), shape.clone())],
            shape,
            control: false,
            read: true,
            is_touched: true,
            is_counted: false,
            seed: 1 << 62 | self.job.addresses.len() as u64,
        });
        self.job
            .resources
            .push(Resource::new(format!("*{name}"), Kind::Buffer, size, true));
    }
}

fn element_of(argument: &Argument) -> Option<Layout> {
    opencl_types::source_type(argument.type_name.as_ref()?.strip_suffix('*')?)
        .map(opencl_types::open_array)
}
