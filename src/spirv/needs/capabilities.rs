//! Finds the capabilities and extensions that a module's instructions call for: from the grammar,
//! and from the rules of the specification that depend on types and use.

use std::collections::BTreeSet;

use rspirv::dr::Operand as Enumerant;
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, Dim, ExecutionModel, GroupOperation, ImageFormat,
    MemorySemantics, Op, Scope, StorageClass,
};

use super::small_types;
use crate::manifest::target::Version;
use crate::manifest::{DescriptorType, ElementType};
use crate::spirv::binary::{Encoded, GrammarEntry, Id, Operand};
use crate::spirv::ir::{AtomicUpdateOp, Index, Instruction};
use crate::spirv::reflect::descriptor_type;

/// One use: it needs any one of the capabilities, and any one of the extensions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static str>,
}

/// Every distinct requirement of the module.
pub fn requirements(index: &Index) -> Vec<Requirement> {
    let mut finder = Finder::new(index);
    index
        .module
        .instructions()
        .for_each(|encoded| finder.instruction(encoded));
    small_types::capabilities(index)
        .into_iter()
        .for_each(|(capability, _)| finder.capability(capability));
    finder.found.into_iter().collect()
}

/// The first instruction that calls for `capability` and for no other in its place.
pub fn first_use<'a>(index: &Index<'a>, capability: Capability) -> Option<Encoded<'a>> {
    let by_type = small_types::capabilities(index)
        .into_iter()
        .find(|(found, _)| *found == capability);
    by_type.map(|(_, encoded)| encoded).or_else(|| {
        let mut finder = Finder::new(index);
        index.module.instructions().find(|&encoded| {
            finder.instruction(encoded);
            std::mem::take(&mut finder.found)
                .iter()
                .any(|use_| use_.capabilities == [capability])
        })
    })
}

/// Adds `capability`, and every capability that declaring it declares too.
pub fn add_with_implied(capability: Capability, set: &mut BTreeSet<Capability>) {
    if set.insert(capability) {
        for implied in Enumerant::Capability(capability).required_capabilities() {
            add_with_implied(implied, set);
        }
    }
}

struct Finder<'a> {
    index: &'a Index<'a>,
    models: Vec<ExecutionModel>,
    vulkan_memory_model: bool,
    found: BTreeSet<Requirement>,
}

impl<'a> Finder<'a> {
    fn new(index: &'a Index<'a>) -> Self {
        let model = |entry_point| match entry_point {
            Instruction::EntryPoint {
                execution_model, ..
            } => Some(execution_model),
            _ => None,
        };
        Self {
            index,
            models: index
                .module
                .every_global(Op::EntryPoint)
                .filter_map(model)
                .collect(),
            vulkan_memory_model: index.module.has_vulkan_memory_model(),
            found: BTreeSet::new(),
        }
    }

    fn any_of(&mut self, capabilities: &[Capability], extensions: &[&'static str]) {
        if !capabilities.is_empty() || !extensions.is_empty() {
            self.found.insert(Requirement {
                capabilities: capabilities.to_vec(),
                extensions: extensions.to_vec(),
            });
        }
    }

    fn capability(&mut self, capability: Capability) {
        self.any_of(&[capability], &[]);
    }

    fn instruction(&mut self, encoded: Encoded<'a>) {
        let Some(entry) = encoded
            .opcode()
            .grammar()
            .filter(|entry| entry.opcode != Op::Capability)
        else {
            return;
        };
        // `OpDecorateId` became core before the rest of its extension did.
        if entry.opcode != Op::DecorateId || self.index.module.version() < Version(1, 2) {
            self.any_of(entry.capabilities, entry.extensions);
        }
        self.index.each_operand(encoded, |operand| match operand {
            // A block of built-ins declares all of them; only those that are reached count.
            Operand::Enumerant(Enumerant::BuiltIn(_)) if encoded.is(Op::MemberDecorate) => {}
            Operand::Enumerant(Enumerant::BuiltIn(built_in)) => self.built_in(built_in),
            Operand::Enumerant(enumerant) => self.enumerant(&enumerant, entry),
            Operand::Id(OperandKind::IdScope, id) => self.scope(id),
            Operand::Id(OperandKind::IdMemorySemantics, id) => {
                let bits = self.index.constant(id).unwrap_or(0) as u32;
                let explicit = MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
                if bits
                    & (explicit | MemorySemantics::OUTPUT_MEMORY | MemorySemantics::VOLATILE).bits()
                    != 0
                {
                    self.capability(Capability::VulkanMemoryModel);
                }
            }
            _ => {}
        });
        self.by_use(encoded.decode());
    }

    fn enumerant(&mut self, enumerant: &Enumerant, entry: GrammarEntry) {
        use Capability as C;
        match enumerant {
            Enumerant::GroupOperation(
                GroupOperation::Reduce
                | GroupOperation::InclusiveScan
                | GroupOperation::ExclusiveScan,
            ) if entry.capabilities.contains(&C::GroupNonUniformArithmetic) => {
                self.capability(C::GroupNonUniformArithmetic);
            }
            // The grammar's capability is only for reading the value as a kernel does.
            Enumerant::FPRoundingMode(_) => {}
            _ => self.any_of(
                &enumerant.required_capabilities(),
                &enumerant.required_extensions(),
            ),
        }
    }

    fn scope(&mut self, id: Id) {
        match self
            .index
            .constant(id)
            .and_then(|value| Scope::from_u32(value as u32))
        {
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
        let before_geometry = self
            .models
            .iter()
            .any(|model| matches!(model, Vertex | TessellationEvaluation));
        let core = self.index.module.version() >= Version(1, 5);
        match built_in {
            BuiltIn::Layer if before_geometry && core => {
                self.any_of(&[C::ShaderLayer, C::ShaderViewportIndexLayerEXT], &[]);
            }
            BuiltIn::ViewportIndex if before_geometry && core => {
                self.any_of(
                    &[C::ShaderViewportIndex, C::ShaderViewportIndexLayerEXT],
                    &[],
                );
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if before_geometry => {
                self.any_of(
                    &[C::ShaderViewportIndexLayerEXT, C::ShaderViewportMaskNV],
                    &[],
                );
            }
            _ => {
                let enumerant = Enumerant::BuiltIn(built_in);
                self.any_of(
                    &enumerant.required_capabilities(),
                    &enumerant.required_extensions(),
                );
            }
        }
    }

    /// The rules that the grammar cannot state.
    fn by_use(&mut self, instruction: Instruction<'a>) {
        use Instruction::*;
        use rspirv::spirv::Capability as C;
        let index = self.index;
        match instruction {
            TypeInt { width: 64, .. } => self.capability(C::Int64),
            TypeFloat { width: 64, .. } => self.capability(C::Float64),
            TypeImage {
                sampled_type,
                dim,
                arrayed,
                multisampled,
                sampled,
                ..
            } => {
                self.image_shape(dim, arrayed == 1, multisampled == 1, sampled == 2);
                if matches!(index.get(sampled_type), Some(TypeInt { width: 64, .. })) {
                    self.capability(C::Int64ImageEXT);
                }
            }
            TypeCooperativeMatrixKHR { component_type, .. } => {
                match index.element_type(component_type) {
                    ElementType::Bfloat16 => self.capability(C::BFloat16CooperativeMatrixKHR),
                    ElementType::Float8E4M3 | ElementType::Float8E5M2 => {
                        self.capability(C::Float8CooperativeMatrixEXT)
                    }
                    _ => {}
                }
            }
            Variable { result, .. } => self.variable(result),
            AccessChain {
                result,
                base,
                indexes,
                ..
            }
            | InBoundsAccessChain {
                result,
                base,
                indexes,
                ..
            } => {
                self.access_chain(result, base, indexes);
            }
            ImageRead { image, .. } | ImageSparseRead { image, .. } => {
                self.texel(image, C::StorageImageReadWithoutFormat);
            }
            ImageWrite { image, .. } => self.texel(image, C::StorageImageWriteWithoutFormat),
            ExtInstImport { name, .. } if name.starts_with("NonSemantic.") => {
                self.any_of(&[], &["SPV_KHR_non_semantic_info"]);
            }
            ExtInst { .. } => {
                let called = index
                    .glsl_call(instruction)
                    .map(|(function, _)| function as u32);
                if let Some(entry) =
                    called.and_then(|number| GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number))
                {
                    self.any_of(entry.capabilities, entry.extensions);
                }
            }
            Select { result, .. }
            | Phi { result, .. }
            | FunctionCall { result, .. }
            | PtrAccessChain { result, .. } => match index.pointee(result) {
                Some((StorageClass::StorageBuffer, _)) => {
                    self.capability(C::VariablePointersStorageBuffer)
                }
                Some((StorageClass::Workgroup, _)) => self.capability(C::VariablePointers),
                _ => {}
            },
            IntegerDot { left, .. } | IntegerDotAdd { left, .. } => match index.type_of(left) {
                Some(ty) if !index.is(ty, Op::TypeVector) => {
                    self.capability(C::DotProductInput4x8BitPacked)
                }
                Some(ty) if index.components(ty).1 == 4 && index.element_type(ty).size() == 1 => {
                    self.any_of(&[C::DotProductInput4x8Bit, C::DotProductInputAll], &[]);
                }
                _ => self.capability(C::DotProductInputAll),
            },
            _ => self.atomic(instruction),
        }
    }

    fn image_shape(&mut self, dim: Dim, arrayed: bool, multisampled: bool, storage: bool) {
        use Capability as C;
        let pick = |sampled, stored| if storage { stored } else { sampled };
        match dim {
            Dim::Dim1D => self.capability(pick(C::Sampled1D, C::Image1D)),
            Dim::DimRect => self.capability(pick(C::SampledRect, C::ImageRect)),
            Dim::DimBuffer => self.capability(pick(C::SampledBuffer, C::ImageBuffer)),
            Dim::DimCube if arrayed => {
                self.capability(pick(C::SampledCubeArray, C::ImageCubeArray))
            }
            Dim::Dim2D if multisampled && storage => {
                self.capability(C::StorageImageMultisample);
                if arrayed {
                    self.capability(C::ImageMSArray);
                }
            }
            _ => {}
        }
    }

    fn texel(&mut self, image: Id, without_format: Capability) {
        let ty = self.index.type_of(image).and_then(|ty| self.index.get(ty));
        if let Some(Instruction::TypeImage {
            image_format: ImageFormat::Unknown,
            dim,
            ..
        }) = ty
            && dim != Dim::DimSubpassData
        {
            self.capability(without_format);
        }
    }

    fn variable(&mut self, variable: Id) {
        use StorageClass::{StorageBuffer, Uniform, UniformConstant, Workgroup};
        match self.index.pointee(variable) {
            Some((UniformConstant | Uniform | StorageBuffer, ty))
                if self.index.is(ty, Op::TypeRuntimeArray) =>
            {
                self.capability(Capability::RuntimeDescriptorArray);
            }
            Some((Workgroup, ty)) if self.index.is_decorated(ty, None, Decoration::Block) => {
                self.capability(Capability::WorkgroupMemoryExplicitLayoutKHR);
            }
            _ => {}
        }
    }

    fn access_chain(&mut self, result: Id, base: Id, indexes: &[Id]) {
        let index = self.index;
        let Some((class, outer)) = index.pointee(base) else {
            return;
        };
        let inner = index.without_arrays(outer);
        let arrayed = inner != outer;
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            let member = indexes
                .get(usize::from(arrayed))
                .and_then(|&member| index.constant(member));
            let built_in = member.and_then(|member| {
                index.decoration(inner, Some(member as u32), Decoration::BuiltIn)
            });
            if let Some(built_in) = built_in.and_then(BuiltIn::from_u32) {
                self.built_in(built_in);
            }
            return;
        }
        let non_uniform = |&id: &Id| index.is_decorated(id, None, Decoration::NonUniform);
        if arrayed
            && index.slot(base).is_some()
            && (non_uniform(&result) || indexes.first().is_some_and(non_uniform))
            && let Some([_, capability]) = indexing(index, class, inner)
        {
            self.capability(capability);
        }
    }

    fn atomic(&mut self, instruction: Instruction) {
        use Capability as C;
        use ElementType::{Float16, Float32, Float64, Int64, Uint64};
        let Some((_, ty)) = instruction
            .atomic_pointer()
            .and_then(|pointer| self.index.pointee(pointer))
        else {
            return;
        };
        let capability = match (self.index.element_type(ty), FloatAtomic::of(instruction)) {
            (Int64 | Uint64, _) => C::Int64Atomics,
            (Float16, _) if self.index.is(ty, Op::TypeVector) => C::AtomicFloat16VectorNV,
            (Float16, Some(FloatAtomic::Add)) => {
                self.any_of(&[], &["SPV_EXT_shader_atomic_float_add"]);
                C::AtomicFloat16AddEXT
            }
            (Float32, Some(FloatAtomic::Add)) => C::AtomicFloat32AddEXT,
            (Float64, Some(FloatAtomic::Add)) => C::AtomicFloat64AddEXT,
            (Float16, Some(FloatAtomic::MinMax)) => C::AtomicFloat16MinMaxEXT,
            (Float32, Some(FloatAtomic::MinMax)) => C::AtomicFloat32MinMaxEXT,
            (Float64, Some(FloatAtomic::MinMax)) => C::AtomicFloat64MinMaxEXT,
            _ => return,
        };
        self.capability(capability);
    }
}

/// The atomic operations on floats that have capabilities and features of their own.
pub(super) enum FloatAtomic {
    Add,
    MinMax,
}

impl FloatAtomic {
    pub fn of(instruction: Instruction) -> Option<Self> {
        use AtomicUpdateOp::{AtomicFAddEXT, AtomicFMaxEXT, AtomicFMinEXT};
        match instruction {
            Instruction::AtomicUpdate {
                op: AtomicFAddEXT, ..
            } => Some(Self::Add),
            Instruction::AtomicUpdate {
                op: AtomicFMinEXT | AtomicFMaxEXT,
                ..
            } => Some(Self::MinMax),
            _ => None,
        }
    }
}

/// What allows an array of descriptors of type `ty` an index that is not constant, and one that is not uniform.
pub(super) fn indexing(index: &Index, class: StorageClass, ty: Id) -> Option<[Capability; 2]> {
    use Capability::*;
    use DescriptorType as D;
    Some(match descriptor_type(index, class, ty)? {
        D::InputAttachment => [
            InputAttachmentArrayDynamicIndexing,
            InputAttachmentArrayNonUniformIndexing,
        ],
        D::StorageTexelBuffer => [
            StorageTexelBufferArrayDynamicIndexing,
            StorageTexelBufferArrayNonUniformIndexing,
        ],
        D::UniformTexelBuffer => [
            UniformTexelBufferArrayDynamicIndexing,
            UniformTexelBufferArrayNonUniformIndexing,
        ],
        D::StorageImage => [
            StorageImageArrayDynamicIndexing,
            StorageImageArrayNonUniformIndexing,
        ],
        D::StorageBuffer => [
            StorageBufferArrayDynamicIndexing,
            StorageBufferArrayNonUniformIndexing,
        ],
        D::UniformBuffer => [
            UniformBufferArrayDynamicIndexing,
            UniformBufferArrayNonUniformIndexing,
        ],
        D::Sampler | D::SampledImage | D::CombinedImageSampler => [
            SampledImageArrayDynamicIndexing,
            SampledImageArrayNonUniformIndexing,
        ],
        D::Tensor => [
            StorageTensorArrayDynamicIndexingARM,
            StorageTensorArrayNonUniformIndexingARM,
        ],
        D::AccelerationStructure => return None,
    })
}
