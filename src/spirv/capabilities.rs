//! Finds the capabilities and extensions that a module's instructions call for: from the grammar,
//! and from the rules of the specification that depend on types and use.

use std::collections::BTreeSet;

use rspirv::dr::Operand as Enumerant;
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, Dim, ExecutionModel, GroupOperation, ImageFormat, MemoryModel,
    MemorySemantics, Op, Scope, StorageClass,
};

use super::grammar::{self, Operand};
use super::reflect::descriptor_type;
use super::{Index, Instruction, small_types};
use crate::manifest::{DescriptorType, ElementType};
use crate::target::Version;

/// One use: it needs any one of the capabilities, and any one of the extensions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static str>,
}

/// Every distinct requirement of the module.
pub fn requirements(index: &Index) -> Vec<Requirement> {
    let mut finder = Finder::new(index);
    index.module.instructions().for_each(|at| finder.instruction(&at));
    small_types::capabilities(index).into_iter().for_each(|(capability, _)| finder.capability(capability));
    finder.found.into_iter().collect()
}

/// The first instruction that calls for `capability` and for no other in its place.
pub fn first_use<'a>(index: &Index<'a>, capability: Capability) -> Option<Instruction<'a>> {
    let by_type = small_types::capabilities(index).into_iter().find(|(found, _)| *found == capability);
    by_type.map(|(_, at)| at).or_else(|| {
        let mut finder = Finder::new(index);
        index.module.instructions().find(|at| {
            finder.instruction(at);
            std::mem::take(&mut finder.found).iter().any(|use_| use_.capabilities == [capability])
        })
    })
}

struct Finder<'a> {
    index: &'a Index<'a>,
    models: Vec<ExecutionModel>,
    vulkan_memory_model: bool,
    found: BTreeSet<Requirement>,
}

impl<'a> Finder<'a> {
    fn new(index: &'a Index<'a>) -> Self {
        let entry_points = index.globals().filter(|at| at.is(Op::EntryPoint));
        Self {
            index,
            models: entry_points.filter_map(|at| ExecutionModel::from_u32(at.word(0))).collect(),
            vulkan_memory_model: index
                .globals()
                .any(|at| at.is(Op::MemoryModel) && at.word(1) == MemoryModel::Vulkan as u32),
            found: BTreeSet::new(),
        }
    }

    fn any_of(&mut self, capabilities: &[Capability], extensions: &[&'static str]) {
        if !capabilities.is_empty() || !extensions.is_empty() {
            self.found
                .insert(Requirement { capabilities: capabilities.to_vec(), extensions: extensions.to_vec() });
        }
    }

    fn capability(&mut self, capability: Capability) {
        self.any_of(&[capability], &[]);
    }

    fn instruction(&mut self, at: &Instruction) {
        let Some(entry) = grammar::lookup(at.opcode).filter(|entry| entry.opcode != Op::Capability) else {
            return;
        };
        // `OpDecorateId` became core before the rest of its extension did.
        if entry.opcode != Op::DecorateId || self.index.module.version() < Version(1, 2) {
            self.any_of(entry.capabilities, entry.extensions);
        }
        self.index.operands(at, |_, operand| match operand {
            // A block of built-ins declares all of them; only those that are reached count.
            Operand::Enumerant(Enumerant::BuiltIn(_)) if at.is(Op::MemberDecorate) => {}
            Operand::Enumerant(Enumerant::BuiltIn(built_in)) => self.built_in(built_in),
            Operand::Enumerant(enumerant) => self.enumerant(&enumerant, entry),
            Operand::Id(OperandKind::IdScope, id) => self.scope(id),
            Operand::Id(OperandKind::IdMemorySemantics, id) => {
                let bits = self.index.constant(id).unwrap_or(0) as u32;
                let explicit = MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
                if bits & (explicit | MemorySemantics::OUTPUT_MEMORY | MemorySemantics::VOLATILE).bits() != 0
                {
                    self.capability(Capability::VulkanMemoryModel);
                }
            }
            _ => {}
        });
        self.by_use(at, entry);
    }

    fn enumerant(&mut self, enumerant: &Enumerant, entry: grammar::Entry) {
        use Capability as C;
        match enumerant {
            Enumerant::GroupOperation(
                GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan,
            ) if entry.capabilities.contains(&C::GroupNonUniformArithmetic) => {
                self.capability(C::GroupNonUniformArithmetic);
            }
            // The grammar's capability is only for reading the value as a kernel does.
            Enumerant::FPRoundingMode(_) => {}
            _ => self.any_of(&enumerant.required_capabilities(), &enumerant.required_extensions()),
        }
    }

    fn scope(&mut self, id: u32) {
        match self.index.constant(id).and_then(|value| Scope::from_u32(value as u32)) {
            Some(Scope::Device) if self.vulkan_memory_model => {
                self.capability(Capability::VulkanMemoryModelDeviceScope);
            }
            Some(scope) => self.any_of(&Enumerant::Scope(scope).required_capabilities(), &[]),
            None => {}
        }
    }

    fn built_in(&mut self, built_in: BuiltIn) {
        use Capability as C;
        use ExecutionModel::{TessellationEvaluation, Vertex};
        let before_geometry =
            self.models.iter().any(|model| matches!(model, Vertex | TessellationEvaluation));
        let core = self.index.module.version() >= Version(1, 5);
        match built_in {
            BuiltIn::Layer if before_geometry && core => {
                self.any_of(&[C::ShaderLayer, C::ShaderViewportIndexLayerEXT], &[]);
            }
            BuiltIn::ViewportIndex if before_geometry && core => {
                self.any_of(&[C::ShaderViewportIndex, C::ShaderViewportIndexLayerEXT], &[]);
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if before_geometry => {
                self.any_of(&[C::ShaderViewportIndexLayerEXT, C::ShaderViewportMaskNV], &[]);
            }
            _ => {
                let enumerant = Enumerant::BuiltIn(built_in);
                self.any_of(&enumerant.required_capabilities(), &enumerant.required_extensions());
            }
        }
    }

    /// The rules that the grammar cannot state.
    fn by_use(&mut self, at: &Instruction, entry: grammar::Entry) {
        use Capability as C;
        let index = self.index;
        match entry.opcode {
            Op::TypeInt if at.word(1) == 64 => self.capability(C::Int64),
            Op::TypeFloat if at.word(1) == 64 => self.capability(C::Float64),
            Op::TypeImage => self.image_type(at),
            Op::TypeCooperativeMatrixKHR => match index.inner_type(at, 1).map(|ty| index.element_type(ty)) {
                Some(ElementType::Bfloat16) => self.capability(C::BFloat16CooperativeMatrixKHR),
                Some(ElementType::Float8E4M3 | ElementType::Float8E5M2) => {
                    self.capability(C::Float8CooperativeMatrixEXT);
                }
                _ => {}
            },
            Op::Variable => self.variable(at),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(at),
            Op::ImageRead | Op::ImageSparseRead => self.texel(at.word(2), C::StorageImageReadWithoutFormat),
            Op::ImageWrite => self.texel(at.word(0), C::StorageImageWriteWithoutFormat),
            Op::ExtInstImport if at.string(1).starts_with("NonSemantic.") => {
                self.any_of(&[], &["SPV_KHR_non_semantic_info"]);
            }
            Op::ExtInst
                if index.definition(at.word(2)).is_some_and(|set| set.string(1) == "GLSL.std.450") =>
            {
                if let Some(function) = GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(at.word(3)) {
                    self.any_of(function.capabilities, function.extensions);
                }
            }
            Op::Select | Op::Phi | Op::FunctionCall | Op::PtrAccessChain => match index.pointee(at.word(1)) {
                Some((StorageClass::StorageBuffer, _)) => self.capability(C::VariablePointersStorageBuffer),
                Some((StorageClass::Workgroup, _)) => self.capability(C::VariablePointers),
                _ => {}
            },
            _ if entry.capabilities.contains(&C::DotProduct) => match index.type_of(at.word(2)) {
                Some(ty) if !ty.is(Op::TypeVector) => self.capability(C::DotProductInput4x8BitPacked),
                Some(ty) if ty.word(2) == 4 && index.element_type(ty).size() == 1 => {
                    self.any_of(&[C::DotProductInput4x8Bit, C::DotProductInputAll], &[]);
                }
                _ => self.capability(C::DotProductInputAll),
            },
            _ => self.atomic(at),
        }
    }

    fn image_type(&mut self, at: &Instruction) {
        use Capability as C;
        let (arrayed, multisampled, storage) = (at.word(4) == 1, at.word(5) == 1, at.word(6) == 2);
        let pick = |sampled, stored| if storage { stored } else { sampled };
        match Dim::from_u32(at.word(2)) {
            Some(Dim::Dim1D) => self.capability(pick(C::Sampled1D, C::Image1D)),
            Some(Dim::DimRect) => self.capability(pick(C::SampledRect, C::ImageRect)),
            Some(Dim::DimBuffer) => self.capability(pick(C::SampledBuffer, C::ImageBuffer)),
            Some(Dim::DimCube) if arrayed => self.capability(pick(C::SampledCubeArray, C::ImageCubeArray)),
            Some(Dim::Dim2D) if multisampled && storage => {
                self.capability(C::StorageImageMultisample);
                if arrayed {
                    self.capability(C::ImageMSArray);
                }
            }
            _ => {}
        }
        if self.index.inner_type(at, 1).is_some_and(|ty| ty.is(Op::TypeInt) && ty.word(1) == 64) {
            self.capability(C::Int64ImageEXT);
        }
    }

    fn texel(&mut self, image: u32, without_format: Capability) {
        let unknown = |ty: &Instruction| {
            ty.word(7) == ImageFormat::Unknown as u32 && ty.word(2) != Dim::DimSubpassData as u32
        };
        if self.index.type_of(image).is_some_and(unknown) {
            self.capability(without_format);
        }
    }

    fn variable(&mut self, at: &Instruction) {
        use StorageClass::{StorageBuffer, Uniform, UniformConstant, Workgroup};
        match self.index.pointee(at.word(1)) {
            Some((UniformConstant | Uniform | StorageBuffer, ty)) if ty.is(Op::TypeRuntimeArray) => {
                self.capability(Capability::RuntimeDescriptorArray);
            }
            Some((Workgroup, ty)) if self.index.decoration(ty.word(0), None, Decoration::Block).is_some() => {
                self.capability(Capability::WorkgroupMemoryExplicitLayoutKHR);
            }
            _ => {}
        }
    }

    fn access_chain(&mut self, at: &Instruction) {
        let index = self.index;
        let Some((class, outer)) = index.pointee(at.word(2)) else { return };
        let inner = index.without_arrays(outer);
        let arrayed = inner.offset != outer.offset;
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            let member = index.constant(at.word(3 + usize::from(arrayed))).map(|member| member as u32);
            let built_in = member.and_then(|_| index.decoration(inner.word(0), member, Decoration::BuiltIn));
            if let Some(built_in) = built_in.and_then(BuiltIn::from_u32) {
                self.built_in(built_in);
            }
            return;
        }
        if !arrayed || index.decoration(at.word(2), None, Decoration::Binding).is_none() {
            return;
        }
        let non_uniform = |id| index.decoration(id, None, Decoration::NonUniform).is_some();
        if let Some([_, capability]) =
            indexing(index, class, inner).filter(|_| non_uniform(at.word(1)) || non_uniform(at.word(3)))
        {
            self.capability(capability);
        }
    }

    fn atomic(&mut self, at: &Instruction) {
        use Capability as C;
        use ElementType::{Float16, Float32, Float64, Int64, Uint64};
        let Some((_, ty)) = atomic_pointee(self.index, at) else { return };
        let (add, extreme) = (at.is(Op::AtomicFAddEXT), at.is(Op::AtomicFMinEXT) || at.is(Op::AtomicFMaxEXT));
        let capability = match self.index.element_type(ty) {
            Int64 | Uint64 => C::Int64Atomics,
            Float16 if ty.is(Op::TypeVector) => C::AtomicFloat16VectorNV,
            Float16 if add => {
                self.any_of(&[], &["SPV_EXT_shader_atomic_float_add"]);
                C::AtomicFloat16AddEXT
            }
            Float32 if add => C::AtomicFloat32AddEXT,
            Float64 if add => C::AtomicFloat64AddEXT,
            Float16 if extreme => C::AtomicFloat16MinMaxEXT,
            Float32 if extreme => C::AtomicFloat32MinMaxEXT,
            Float64 if extreme => C::AtomicFloat64MinMaxEXT,
            _ => return,
        };
        self.capability(capability);
    }
}

/// Where an atomic instruction works, and on what type.
pub(super) fn atomic_pointee<'i, 'a>(
    index: &'i Index<'a>,
    at: &Instruction,
) -> Option<(StorageClass, &'i Instruction<'a>)> {
    grammar::lookup(at.opcode).filter(|entry| entry.opname.starts_with("Atomic"))?;
    index.pointee(at.word(if at.result().1.is_some() { 2 } else { 0 }))
}

/// What allows an array of descriptors of type `ty` an index that is not constant, and one that is not uniform.
pub(super) fn indexing<'a>(
    index: &Index<'a>,
    class: StorageClass,
    ty: &Instruction<'a>,
) -> Option<[Capability; 2]> {
    use Capability::*;
    use DescriptorType as D;
    Some(match descriptor_type(index, class, ty)? {
        D::InputAttachment => [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing],
        D::StorageTexelBuffer => {
            [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
        }
        D::UniformTexelBuffer => {
            [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
        }
        D::StorageImage => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
        D::StorageBuffer => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
        D::UniformBuffer => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
        D::Sampler | D::SampledImage | D::CombinedImageSampler => {
            [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing]
        }
        D::AccelerationStructure => return None,
    })
}
