//! Gives each kernel an interface of its own. Kernels share binding numbers, and clspv's types have neither
//! names nor signs, so both come from the arguments.

use std::collections::HashSet;

use super::types::{open_array, source_type, stride};
use crate::manifest::*;
use crate::spirv::analysis::reached_from;
use crate::spirv::binary::{Damage, Id};
use crate::spirv::ir::{Functions, Index};
use crate::spirv::reflect::error::ReflectError;
use crate::spirv::reflect::interface::with_variables;

/// Fills in the kernels' interfaces, and corrects `module` by them.
pub fn complete(
    index: &Index,
    program: &mut OpenCl,
    kernel_functions: &[Id],
    module: &mut Interface,
) -> Result<(), ReflectError> {
    for constant in &mut module.spec_constants {
        if let Some((name, _)) = program.spec_ids.iter().find(|(_, id)| **id == constant.id) {
            constant.name = name.clone();
        }
    }
    let functions = Functions::of(index.module).map_err(Damage::widen)?;
    let mut kernels = std::mem::take(&mut program.kernels);
    for (kernel, &function) in kernels.iter_mut().zip(kernel_functions) {
        for entry in module
            .entry_points
            .iter_mut()
            .filter(|entry| entry.name == kernel.name)
        {
            entry.local_size = kernel.required_local_size.or(entry.local_size);
        }
        let reached = reached_from(function, index, &functions);
        let mut view = with_variables(index, &|variable| reached.contains(&variable))?;
        view.entry_points = module
            .entry_points
            .iter()
            .filter(|entry| entry.name == kernel.name)
            .cloned()
            .collect();
        view.spec_constants = spec_constants(module, kernel, program);
        name_resources(&mut view, kernel, program);
        kernel.interface = view;
    }
    // Kernels run one at a time.
    let shared = kernels
        .iter()
        .map(|kernel| kernel.interface.shared_memory_size);
    module.shared_memory_size = shared.max().unwrap_or(module.shared_memory_size);
    program.kernels = kernels;
    Ok(())
}

/// The host's constants, and the lengths of this kernel's `local` arguments under their names.
fn spec_constants(module: &Interface, kernel: &Kernel, program: &OpenCl) -> Vec<SpecConstant> {
    let own = module.spec_constants.iter().filter_map(|constant| {
        match kernel
            .arguments
            .iter()
            .find(|argument| argument.spec_id == Some(constant.id))
        {
            Some(argument) => Some(SpecConstant {
                name: argument.name.clone(),
                ..constant.clone()
            }),
            None => program
                .spec_ids
                .values()
                .any(|&id| id == constant.id)
                .then(|| constant.clone()),
        }
    });
    own.collect()
}

/// What is not an argument gets a name with two underscores in front, which OpenCL C keeps from users.
fn name_resources(view: &mut Interface, kernel: &Kernel, program: &OpenCl) {
    let pushed = std::mem::take(&mut view.push_constants);
    let declared = view.bindings.clone();
    let ranged = |argument: &&Argument| argument.place.offset.is_some();
    for argument in kernel.arguments.iter().filter(|argument| !ranged(argument)) {
        if let Some(binding) = argument.place.slot().zip(descriptor_type(argument.kind)) {
            name_binding(
                slot(view, binding.0, binding.1),
                &argument.name,
                argument.type_name.as_deref(),
            );
        }
    }
    let of_arguments = kernel.arguments.iter().filter(ranged);
    let mut values: Vec<_> = of_arguments
        .map(|argument| (argument.name.clone(), argument.place, Some(argument)))
        .collect();
    values.extend(
        program
            .host_values
            .iter()
            .map(|(name, place)| (format!("__{name}"), *place, None)),
    );
    for argument in &kernel.arguments {
        values.extend(
            argument
                .host_values
                .iter()
                .map(|(name, place)| (format!("__{}_{name}", argument.name), *place, None)),
        );
    }
    let data = program.data.iter().map(|data| {
        (
            if data.writable {
                "__variables"
            } else {
                "__constants"
            },
            data.place,
        )
    });
    for (name, place) in data.chain(
        program
            .printf
            .iter()
            .map(|printf| ("__printf", printf.place)),
    ) {
        match view
            .bindings
            .iter_mut()
            .find(|binding| Some((binding.set, binding.binding)) == place.slot())
        {
            Some(binding) => name_binding(binding, name, Some("uchar*")),
            None if place.offset.is_some() => values.push((name.to_owned(), place, None)),
            None => {}
        }
    }
    for sampler in &program.literal_samplers {
        let name = format!("__sampler_{}_{}", sampler.set, sampler.binding);
        slot(
            view,
            (sampler.set, sampler.binding),
            DescriptorType::Sampler,
        )
        .name = name;
    }

    values.sort_by_key(|(_, place, _)| place.offset);
    let mut cleared = HashSet::new();
    for (name, place, argument) in values {
        let (offset, size) = (place.offset.unwrap_or(0), place.size.unwrap_or(0));
        let block = declared
            .iter()
            .find(|binding| Some((binding.set, binding.binding)) == place.slot());
        let members = if place.slot().is_some() {
            block.map_or(&[][..], |block| &block.members)
        } else {
            &pushed
        };
        let named = argument.and_then(|argument| source_type(argument.type_name.as_deref()?));
        let layout = named.filter(|layout| layout.size() == size || stride(layout) == size);
        let layout = layout
            .or_else(|| member_at(members, offset, size))
            .unwrap_or_else(|| raw(size));
        let (members, end) = match place.slot() {
            None => (&mut view.push_constants, &mut view.push_constant_size),
            Some(at) => {
                let ty = argument.and_then(|argument| descriptor_type(argument.kind));
                let binding = slot(view, at, ty.unwrap_or(DescriptorType::UniformBuffer));
                if cleared.insert(at) {
                    binding.members.clear();
                    (binding.name, binding.access) =
                        (format!("__arguments_{}", at.1), Access::Read);
                }
                (&mut binding.members, &mut binding.size)
            }
        };
        members.push(Member {
            name,
            offset,
            layout,
        });
        *end = (*end).max(offset + size);
    }
    view.push_constant_size = view
        .push_constant_size
        .checked_next_multiple_of(4)
        .unwrap_or(u32::MAX);
    view.bindings
        .sort_by_key(|binding| (binding.set, binding.binding));
}

fn descriptor_type(kind: ArgumentKind) -> Option<DescriptorType> {
    use ArgumentKind as Kind;
    Some(match kind {
        Kind::StorageBuffer | Kind::PodStorageBuffer => DescriptorType::StorageBuffer,
        Kind::Uniform | Kind::PodUniform | Kind::PointerUniform => DescriptorType::UniformBuffer,
        Kind::SampledImage => DescriptorType::SampledImage,
        Kind::StorageImage => DescriptorType::StorageImage,
        Kind::Sampler => DescriptorType::Sampler,
        Kind::StorageTexelBuffer => DescriptorType::StorageTexelBuffer,
        Kind::UniformTexelBuffer => DescriptorType::UniformTexelBuffer,
        Kind::PodPushConstant | Kind::PointerPushConstant | Kind::Workgroup => return None,
    })
}

/// The binding at a slot. One that the kernel never touches is made up, since hosts bind every argument.
fn slot(
    view: &mut Interface,
    (set, binding): (u32, u32),
    descriptor_type: DescriptorType,
) -> &mut Binding {
    use DescriptorType::*;
    if let Some(position) = view
        .bindings
        .iter()
        .position(|known| (known.set, known.binding) == (set, binding))
    {
        return &mut view.bindings[position];
    }
    let image = |dimension| Image {
        dimension,
        sampled_type: ElementType::Float32,
        format: None,
        arrayed: false,
        multisampled: false,
        depth: false,
    };
    let (members, image) = match descriptor_type {
        StorageBuffer | UniformBuffer => {
            let layout = open_array(Layout::scalar(ElementType::Uint32));
            (
                vec![Member {
                    name: String::new(),
                    offset: 0,
                    layout,
                }],
                None,
            )
        }
        SampledImage | StorageImage => (Vec::new(), Some(image(Dimension::D2))),
        StorageTexelBuffer | UniformTexelBuffer => (Vec::new(), Some(image(Dimension::Buffer))),
        _ => (Vec::new(), None),
    };
    view.bindings.push_mut(Binding {
        set,
        binding,
        name: String::new(),
        descriptor_type,
        count: 1,
        access: Access::None,
        block: None,
        size: 0,
        members,
        image,
        aliases: Vec::new(),
    })
}

/// Names a descriptor after the pointer, image or sampler that it stands for.
fn name_binding(binding: &mut Binding, name: &str, type_name: Option<&str>) {
    binding.name = name.to_owned();
    binding.aliases.clear();
    if let [only] = binding.members.as_mut_slice() {
        only.name = name.to_owned();
        if let Some(element) = type_name.and_then(|name| source_type(name.strip_suffix('*')?)) {
            // A uniform buffer's array has a fixed length, which keeps its bytes.
            let length = only.layout.size() / stride(&element);
            only.layout = Layout {
                lengths: vec![length],
                ..open_array(element)
            };
        }
    }
}

/// The innermost member that covers just this range.
fn member_at(members: &[Member], offset: u32, size: u32) -> Option<Layout> {
    let member = members
        .iter()
        .filter(|member| member.offset <= offset)
        .max_by_key(|member| member.offset)?;
    let fits = member.layout.size() == size
        || (member.layout.lengths.is_empty() && stride(&member.layout) == size);
    let whole = (member.offset == offset && fits).then(|| member.layout.clone());
    member_at(&member.layout.members, offset - member.offset, size).or(whole)
}

/// For a value of which only the size is known.
fn raw(size: u32) -> Layout {
    let element = Layout::scalar(if size.is_multiple_of(4) {
        ElementType::Uint32
    } else {
        ElementType::Uint8
    });
    match size / stride(&element) {
        0 | 1 => element,
        length => Layout {
            lengths: vec![length],
            ..open_array(element)
        },
    }
}
