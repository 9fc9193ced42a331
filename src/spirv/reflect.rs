//! Reads a module's interface: entry points, bindings, block layouts and constants.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, Op, StorageClass};
use serde_json::Value;

use super::{Index, Instruction, ParseError, constants};
use crate::manifest::*;
use crate::target::Stage;

/// Structures that hold each other twice over double at every level, so both are bounded.
const MOST_MEMBERS: usize = 100_000;
const DEEPEST_TYPE: usize = 32;

pub fn reflect(index: &Index) -> Result<Interface, ParseError> {
    let mut interface = reflect_variables(index, &|_| true)?;
    super::clspv::add_kernels(index, &mut interface)?;
    Ok(interface)
}

/// The interface as it would be with only the variables that `keeps` takes.
pub(super) fn reflect_variables(index: &Index, keeps: &dyn Fn(u32) -> bool) -> Result<Interface, ParseError> {
    let reflector = Reflector { index, members: Cell::new(0) };
    let mut interface = Interface::default();
    let mut bindings: BTreeMap<(u32, u32), Binding> = BTreeMap::new();
    let mut spec_constants = BTreeMap::new();
    let mut matrices = BTreeSet::new();
    for at in index.globals() {
        match at.op() {
            Some(Op::EntryPoint) => interface.entry_points.push(reflector.entry_point(&at)?),
            Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) => {
                if let Some(constant) = reflector.spec_constant(&at) {
                    // A local size's id may stand twice, once without a name.
                    let known = spec_constants.entry(constant.id).or_insert_with(|| constant.clone());
                    if known.name.is_empty() {
                        *known = constant;
                    }
                }
            }
            Some(Op::DecorationGroup) => return Err(at.error("is not supported; decorate each id by itself")),
            Some(Op::TypeCooperativeMatrixKHR) => matrices.extend(reflector.cooperative_matrix(&at)),
            Some(Op::Variable) if keeps(at.word(1)) => match index.pointee(at.word(1)) {
                Some((StorageClass::PushConstant, ty)) => {
                    let layout = reflector.layout(ty, 0)?;
                    if layout.size() > interface.push_constant_size {
                        interface.push_constant_size = layout.size();
                        interface.push_constants = layout.members;
                    }
                }
                Some((StorageClass::Workgroup, ty)) => {
                    let (layout, total) = (reflector.layout(ty, 0)?, interface.shared_memory_size);
                    let (size, alignment) = packed_size(&layout);
                    // Explicitly laid out blocks all start at offset 0.
                    interface.shared_memory_size = match index.decoration(ty.word(0), None, Decoration::Block)
                    {
                        Some(_) => total.max(layout.size()),
                        None => aligned(total, alignment).saturating_add(size),
                    };
                }
                Some((class, ty)) => {
                    if let Some(binding) = reflector.binding(&at, class, ty)? {
                        match bindings.get_mut(&(binding.set, binding.binding)) {
                            Some(first) => first.aliases.push(binding),
                            None => drop(bindings.insert((binding.set, binding.binding), binding)),
                        }
                    }
                }
                None => {}
            },
            _ => {}
        }
    }
    for entry in &interface.entry_points {
        for (id, axis) in entry.local_size_ids.iter().zip(["x", "y", "z"]) {
            let unnamed = id.and_then(|id| spec_constants.get_mut(&id)).filter(|found| found.name.is_empty());
            if let Some(constant) = unnamed {
                constant.name = format!("local_size_{axis}");
            }
        }
    }
    // A `VkPushConstantRange` is whole words.
    interface.push_constant_size = aligned(interface.push_constant_size, 4);
    interface.bindings = bindings.into_values().map(join_image_and_sampler).collect();
    interface.spec_constants = spec_constants.into_values().collect();
    interface.cooperative_matrices = matrices.into_iter().collect();
    Ok(interface)
}

/// HLSL declares a combined image sampler as an image and a sampler in one slot.
fn join_image_and_sampler(mut binding: Binding) -> Binding {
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

fn image_type<'i, 'a>(index: &'i Index<'a>, ty: &'i Instruction<'a>) -> Option<&'i Instruction<'a>> {
    let image = if ty.is(Op::TypeSampledImage) { index.inner_type(ty, 1)? } else { ty };
    image.is(Op::TypeImage).then_some(image)
}

/// Of a bound variable whose type, without arrays, is `ty`.
pub(super) fn descriptor_type<'a>(
    index: &Index<'a>,
    class: StorageClass,
    ty: &Instruction<'a>,
) -> Option<DescriptorType> {
    use DescriptorType::*;
    if let Some(image) = image_type(index, ty) {
        return Some(match (Dim::from_u32(image.word(2)), image.word(6) == 2) {
            (Some(Dim::DimSubpassData), _) => InputAttachment,
            (Some(Dim::DimBuffer), true) => StorageTexelBuffer,
            (Some(Dim::DimBuffer), false) => UniformTexelBuffer,
            _ if ty.is(Op::TypeSampledImage) => CombinedImageSampler,
            (_, true) => StorageImage,
            (_, false) => SampledImage,
        });
    }
    let stored = class == StorageClass::StorageBuffer
        || index.decoration(ty.word(0), None, Decoration::BufferBlock).is_some();
    match ty.op()? {
        Op::TypeSampler => Some(Sampler),
        Op::TypeAccelerationStructureKHR => Some(AccelerationStructure),
        Op::TypeStruct => Some(if stored { StorageBuffer } else { UniformBuffer }),
        _ => None,
    }
}

fn aligned(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment.max(1)).unwrap_or(u32::MAX)
}

/// Size and alignment under the standard storage buffer layout, by which Vulkan counts work group memory.
fn packed_size(layout: &Layout) -> (u32, u32) {
    let (size, alignment) = match layout.element {
        ElementType::Struct => {
            let (end, alignment) = layout.members.iter().fold((0, 1), |(end, most), member| {
                let (size, alignment) = packed_size(&member.layout);
                (aligned(end, alignment).saturating_add(size), alignment.max(most))
            });
            (aligned(end, alignment), alignment)
        }
        element => {
            let size = element.size().saturating_mul(layout.components);
            (size, size.checked_next_power_of_two().unwrap_or(1))
        }
    };
    match layout.lengths.iter().fold(layout.columns, |count, &length| count.saturating_mul(length)) {
        1 => (size, alignment),
        count => (aligned(size, alignment).saturating_mul(count), alignment),
    }
}

struct Reflector<'a> {
    index: &'a Index<'a>,
    members: Cell<usize>,
}

impl Reflector<'_> {
    fn entry_point(&self, at: &Instruction) -> Result<EntryPoint, ParseError> {
        let stage = ExecutionModel::from_u32(at.word(0)).and_then(Stage::of_model);
        let stage = stage.ok_or_else(|| at.error("has an execution model that Vulkan does not know"))?;
        let name = at.string(2);
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for &id in at.words_from(2 + name.len() / 4 + 1) {
            match self.index.pointee(id) {
                Some((StorageClass::Input, ty)) => inputs.extend(self.stage_variables(id, ty)?),
                Some((StorageClass::Output, ty)) => outputs.extend(self.stage_variables(id, ty)?),
                _ => {}
            }
        }
        for variables in [&mut inputs, &mut outputs] {
            variables.sort_by_key(|variable| (variable.location, variable.component));
        }
        let size = self.local_size(at.word(1)).filter(|_| stage.has_work_groups());
        Ok(EntryPoint {
            name,
            stage,
            local_size: size.map(|size| size.map(|(value, _)| value)),
            local_size_ids: size.map(|size| size.map(|(_, id)| id)).unwrap_or_default(),
            inputs,
            outputs,
        })
    }

    /// The variable itself if it has a location, else those of its block's members that have one.
    fn stage_variables(&self, id: u32, ty: &Instruction) -> Result<Vec<StageVariable>, ParseError> {
        let located = |id, member, layout: Layout| {
            Some(StageVariable {
                location: self.index.decoration(id, member, Decoration::Location)?,
                component: self.index.decoration(id, member, Decoration::Component).unwrap_or(0),
                name: self.index.name(id, member).to_owned(),
                layout,
            })
        };
        let layout = self.layout(ty, 0)?;
        if let Some(whole) = located(id, None, layout.clone()) {
            return Ok(vec![whole]);
        }
        let block = self.index.without_arrays(ty).word(0);
        Ok((0..)
            .zip(layout.members)
            .filter_map(|(n, member)| located(block, Some(n), member.layout))
            .collect())
    }

    /// Each dimension's default, and its specialisation constant.
    fn local_size(&self, function: u32) -> Option<[(u32, Option<u32>); 3]> {
        let index = self.index;
        let of_ids = |at: Instruction| {
            [2, 3, 4].map(|n| at.word(n)).map(|id| {
                (index.constant(id).unwrap_or(1) as u32, index.decoration(id, None, Decoration::SpecId))
            })
        };
        let mode = |op: Op, mode: ExecutionMode| {
            index.globals().find(|at| at.is(op) && at.word(0) == function && at.word(1) == mode as u32)
        };
        // The built-in constant overrides both execution modes.
        let built_in = index.globals().find(|at| {
            (at.is(Op::SpecConstantComposite) || at.is(Op::ConstantComposite))
                && index.decoration(at.word(1), None, Decoration::BuiltIn)
                    == Some(BuiltIn::WorkgroupSize as u32)
        });
        built_in.or_else(|| mode(Op::ExecutionModeId, ExecutionMode::LocalSizeId)).map(of_ids).or_else(|| {
            mode(Op::ExecutionMode, ExecutionMode::LocalSize).map(|at| [2, 3, 4].map(|n| (at.word(n), None)))
        })
    }

    fn spec_constant(&self, at: &Instruction) -> Option<SpecConstant> {
        use ElementType::*;
        let (index, result) = (self.index, at.word(1));
        let id = index.decoration(result, None, Decoration::SpecId)?;
        let (element, bits) = (index.element_type(index.type_of(result)?), index.constant(result)?);
        // Through the shortest text, so that a default of 0.1 is not written as 0.10000000149.
        let float = |text: String| match text.parse().ok().and_then(serde_json::Number::from_f64) {
            Some(number) => Value::Number(number),
            None => Value::String(text.to_lowercase()),
        };
        let default = match element {
            Bool => Value::Bool(bits != 0),
            Int8 | Int16 | Int32 | Int64 => constants::signed(index, result)?.into(),
            Float16 => float(half::f16::from_bits(bits as u16).to_string()),
            Bfloat16 => float(half::bf16::from_bits(bits as u16).to_string()),
            Float32 => float(f32::from_bits(bits as u32).to_string()),
            Float64 => float(f64::from_bits(bits).to_string()),
            _ => bits.into(),
        };
        Some(SpecConstant { id, name: index.name(result, None).to_owned(), element, default })
    }

    fn cooperative_matrix(&self, at: &Instruction) -> Option<CooperativeMatrix> {
        let value = |word| self.index.constant(at.word(word)).map(|value| value as u32);
        Some(CooperativeMatrix {
            role: *MatrixRole::ALL.get(value(5)? as usize)?,
            element: self.index.element_type(self.index.inner_type(at, 1)?),
            rows: value(3)?,
            columns: value(4)?,
            scope: value(2)?,
        })
    }

    fn binding(
        &self,
        at: &Instruction,
        class: StorageClass,
        ty: &Instruction,
    ) -> Result<Option<Binding>, ParseError> {
        use DescriptorType::*;
        let (index, id) = (self.index, at.word(1));
        let Some(binding) = index.decoration(id, None, Decoration::Binding) else { return Ok(None) };
        let (layout, inner) = (self.layout(ty, 0)?, index.without_arrays(ty));
        let image = image_type(index, inner).map(|ty| self.image(ty)).transpose()?;
        let descriptor_type = descriptor_type(index, class, inner)
            .ok_or_else(|| at.error("is bound, but its type is not that of a known descriptor"))?;
        let forbids = |decoration| {
            let on = |n: usize| index.decoration(inner.word(0), Some(n as u32), decoration).is_some();
            index.decoration(id, None, decoration).is_some()
                || (!layout.members.is_empty() && (0..layout.members.len()).all(on))
        };
        let writable = matches!(descriptor_type, StorageBuffer | StorageImage | StorageTexelBuffer);
        let access = match (!forbids(Decoration::NonReadable), writable && !forbids(Decoration::NonWritable))
        {
            (true, true) => Access::ReadWrite,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (false, false) => Access::None,
        };
        let block = index.name(inner.word(0), None);
        let name = match (index.name(id, None), layout.members.as_slice()) {
            ("", [only]) => &only.name,
            ("", _) => block,
            (instance, _) => instance,
        };
        Ok(Some(Binding {
            set: index.decoration(id, None, Decoration::DescriptorSet).unwrap_or(0),
            binding,
            name: name.to_owned(),
            descriptor_type,
            count: layout.lengths.iter().fold(1, |count, &length| count.saturating_mul(length)),
            access,
            block: (inner.is(Op::TypeStruct) && !block.is_empty()).then(|| block.to_owned()),
            size: Layout { lengths: Vec::new(), ..layout.clone() }.size(),
            members: layout.members,
            image,
            aliases: Vec::new(),
        }))
    }

    fn image(&self, ty: &Instruction) -> Result<Image, ParseError> {
        let dimension = match Dim::from_u32(ty.word(2)) {
            Some(Dim::Dim1D) => Dimension::D1,
            Some(Dim::Dim2D) => Dimension::D2,
            Some(Dim::Dim3D) => Dimension::D3,
            Some(Dim::DimCube) => Dimension::Cube,
            Some(Dim::DimRect) => Dimension::Rect,
            Some(Dim::DimBuffer) => Dimension::Buffer,
            Some(Dim::DimSubpassData) => Dimension::Subpass,
            _ => return Err(ty.error("is bound, but has a dimension that no descriptor has")),
        };
        let format = ImageFormat::from_u32(ty.word(7)).filter(|&format| format != ImageFormat::Unknown);
        let sampled = self.index.inner_type(ty, 1);
        Ok(Image {
            dimension,
            sampled_type: sampled.map_or(ElementType::Opaque, |ty| self.index.element_type(ty)),
            format: format.map(|format| format!("{format:?}").to_lowercase()),
            depth: ty.word(3) == 1,
            arrayed: ty.word(4) == 1,
            multisampled: ty.word(5) == 1,
        })
    }

    fn layout(&self, ty: &Instruction, depth: usize) -> Result<Layout, ParseError> {
        let (index, id) = (self.index, ty.word(0));
        self.members.set(self.members.get() + 1);
        if depth > DEEPEST_TYPE || self.members.get() > MOST_MEMBERS {
            let limits = format!("{DEEPEST_TYPE} levels and {MOST_MEMBERS} members");
            return Err(ty.error(format!("takes the interface past the limits of {limits}")));
        }
        let inner = |word| match index.definition(ty.word(word)) {
            // A pointer may be declared after the structure that holds it.
            Some(inner) if inner.offset < ty.offset || inner.is(Op::TypePointer) => {
                self.layout(inner, depth + 1)
            }
            _ => Err(ty.error(format!("uses the type %{}, which is not defined before it", ty.word(word)))),
        };
        Ok(match ty.op() {
            Some(Op::TypeVector) => Layout { components: ty.word(2), ..inner(1)? },
            Some(Op::TypeMatrix) => Layout { columns: ty.word(2), ..inner(1)? },
            Some(op @ (Op::TypeArray | Op::TypeRuntimeArray)) => {
                let mut layout = inner(1)?;
                if !layout.lengths.is_empty() && layout.stride != 0 {
                    layout.inner_strides.insert(0, layout.stride);
                }
                let length = index.constant(ty.word(2)).filter(|_| op == Op::TypeArray).unwrap_or(0);
                layout.lengths.insert(0, length.try_into().unwrap_or(u32::MAX));
                layout.stride = index.decoration(id, None, Decoration::ArrayStride).unwrap_or(0);
                layout
            }
            Some(Op::TypeStruct) => {
                let member = |word: usize| {
                    let member = Some(word as u32 - 1);
                    let decoration = |decoration| index.decoration(id, member, decoration);
                    let layout = Layout {
                        matrix_stride: decoration(Decoration::MatrixStride).unwrap_or(0),
                        row_major: decoration(Decoration::RowMajor).is_some(),
                        ..inner(word)?
                    };
                    let offset = decoration(Decoration::Offset).unwrap_or(0);
                    Ok(Member { name: index.name(id, member).to_owned(), offset, layout })
                };
                let members = (1..ty.operands.len()).map(member).collect::<Result<_, _>>()?;
                Layout { members, ..Layout::scalar(ElementType::Struct) }
            }
            _ => Layout::scalar(index.element_type(ty)),
        })
    }
}
