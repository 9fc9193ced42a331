//! Describes the variables that are bound to descriptors.

use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::error::{ReflectError, Unreflectable};
use super::layouts::Layouts;
use crate::manifest::{Access, Binding, DescriptorType, Dimension, Image, Layout};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Index, Instruction};

/// `None` for a variable that is not bound.
pub fn binding(layouts: &Layouts, variable: Encoded) -> Result<Option<Binding>, ReflectError> {
    use DescriptorType::{StorageBuffer, StorageImage, StorageTexelBuffer, Tensor};
    let index = layouts.index;
    let Some(id) = variable.result() else {
        return Ok(None);
    };
    let (Some((set, binding)), Some((class, ty))) = (index.slot(id), index.pointee(id)) else {
        return Ok(None);
    };
    let layout = layouts.of(ty)?;
    let inner = index.without_arrays(ty);
    let image = image(index, inner)?;
    let descriptor_type = descriptor_type(index, class, inner)
        .ok_or_else(|| variable.damage(Unreflectable::UnknownDescriptor))?;
    let forbids = |decoration| index.is_wholly_decorated(id, decoration);
    let readable = !forbids(Decoration::NonReadable);
    let writable = matches!(
        descriptor_type,
        StorageBuffer | StorageImage | StorageTexelBuffer | Tensor
    ) && !forbids(Decoration::NonWritable);
    let access = match (readable, writable) {
        (true, true) => Access::ReadWrite,
        (true, false) => Access::Read,
        (false, true) => Access::Write,
        (false, false) => Access::None,
    };
    let block = index.name(inner, None);
    let name = match (index.name(id, None).as_str(), layout.members.as_slice()) {
        ("", [only]) => only.name.clone(),
        ("", _) => block.clone(),
        (instance, _) => instance.to_owned(),
    };
    Ok(Some(Binding {
        set,
        binding,
        name,
        descriptor_type,
        count: layout
            .lengths
            .iter()
            .fold(1, |count, &length| count.saturating_mul(length)),
        access,
        block: (index.is(inner, Op::TypeStruct) && !block.is_empty()).then_some(block),
        size: Layout {
            lengths: Vec::new(),
            ..layout.clone()
        }
        .size(),
        members: layout.members,
        image,
        aliases: Vec::new(),
    }))
}

/// HLSL declares a combined image sampler as an image and a sampler in one slot.
pub fn join_image_and_sampler(mut binding: Binding) -> Binding {
    use DescriptorType::{CombinedImageSampler, SampledImage, Sampler};
    if let [other] = binding.aliases.as_slice()
        && matches!(
            (binding.descriptor_type, other.descriptor_type),
            (SampledImage, Sampler) | (Sampler, SampledImage)
        )
    {
        binding.image = binding.image.or(other.image.clone());
        binding.descriptor_type = CombinedImageSampler;
        binding.aliases.clear();
    }
    binding
}

/// Of a bound variable whose type, without arrays, is `ty`.
pub fn descriptor_type(index: &Index, class: StorageClass, ty: Id) -> Option<DescriptorType> {
    use DescriptorType::*;
    let is_stored = class == StorageClass::StorageBuffer
        || index.is_decorated(ty, None, Decoration::BufferBlock);
    Some(match index.get(without_sampler(index, ty))? {
        Instruction::TypeImage { dim, sampled, .. } => match (dim, sampled == 2) {
            (Dim::DimSubpassData, _) => InputAttachment,
            (Dim::DimBuffer, true) => StorageTexelBuffer,
            (Dim::DimBuffer, false) => UniformTexelBuffer,
            _ if index.is(ty, Op::TypeSampledImage) => CombinedImageSampler,
            (_, true) => StorageImage,
            (_, false) => SampledImage,
        },
        Instruction::TypeSampler { .. } => Sampler,
        Instruction::TypeAccelerationStructureKHR { .. } => AccelerationStructure,
        Instruction::TypeStruct { .. } if is_stored => StorageBuffer,
        Instruction::TypeStruct { .. } => UniformBuffer,
        _ if index.is(ty, Op::TypeTensorARM) => Tensor,
        _ => return None,
    })
}

fn without_sampler(index: &Index, ty: Id) -> Id {
    match index.get(ty) {
        Some(Instruction::TypeSampledImage { image_type, .. }) => image_type,
        _ => ty,
    }
}

/// `None` when `ty` is neither an image nor a sampled one.
fn image(index: &Index, ty: Id) -> Result<Option<Image>, ReflectError> {
    let Some(encoded) = index.definition(without_sampler(index, ty)) else {
        return Ok(None);
    };
    let Instruction::TypeImage {
        sampled_type,
        dim,
        depth,
        arrayed,
        multisampled,
        image_format,
        ..
    } = encoded.decode()
    else {
        return Ok(None);
    };
    let dimension = match dim {
        Dim::Dim1D => Dimension::D1,
        Dim::Dim2D => Dimension::D2,
        Dim::Dim3D => Dimension::D3,
        Dim::DimCube => Dimension::Cube,
        Dim::DimRect => Dimension::Rect,
        Dim::DimBuffer => Dimension::Buffer,
        Dim::DimSubpassData => Dimension::Subpass,
        _ => return Err(encoded.damage(Unreflectable::UnknownDimension)),
    };
    Ok(Some(Image {
        dimension,
        sampled_type: index.element_type(sampled_type),
        format: (image_format != ImageFormat::Unknown)
            .then(|| format!("{image_format:?}").to_lowercase()),
        depth: depth == 1,
        arrayed: arrayed == 1,
        multisampled: multisampled == 1,
    }))
}
