//! The operands of each instruction. `scripts/instruction_set.py` writes this from the grammar.

use rspirv::spirv::*;

use super::fields::{Cases, Field, PhiSource, instructions};
use crate::spirv::binary::{Id, Text};

instructions! {
    values {
        SourceLanguage
        ExecutionModel
        AddressingModel
        MemoryModel
        ExecutionMode
        StorageClass
        Dim
        SamplerAddressingMode
        SamplerFilterMode
        ImageFormat
        AccessQualifier
        Decoration
        GroupOperation
        Capability
        PackedVectorFormat
        FPEncoding
    }
    masks {
        ImageOperands
        SelectionControl
        LoopControl
        FunctionControl
        MemoryAccess
        CooperativeMatrixOperands
    }
    families {
        Unary { result_type: Id, result: Id, operand: Id } UnaryOp [
            ConvertFToU
            ConvertFToS
            ConvertSToF
            ConvertUToF
            UConvert
            SConvert
            FConvert
            QuantizeToF16
            ConvertPtrToU
            SatConvertSToU
            SatConvertUToS
            ConvertUToPtr
            PtrCastToGeneric
            GenericCastToPtr
            Bitcast
            SNegate
            FNegate
            Any
            All
            IsNan
            IsInf
            IsFinite
            IsNormal
            SignBitSet
            LogicalNot
            Not
            BitReverse
            BitCount
            DPdx
            DPdy
            Fwidth
            DPdxFine
            DPdyFine
            FwidthFine
            DPdxCoarse
            DPdyCoarse
            FwidthCoarse
        ]
        Binary { result_type: Id, result: Id, left: Id, right: Id } BinaryOp [
            IAdd
            FAdd
            ISub
            FSub
            IMul
            FMul
            UDiv
            SDiv
            FDiv
            UMod
            SRem
            SMod
            FRem
            FMod
            VectorTimesScalar
            MatrixTimesScalar
            VectorTimesMatrix
            MatrixTimesVector
            MatrixTimesMatrix
            OuterProduct
            Dot
            IAddCarry
            ISubBorrow
            UMulExtended
            SMulExtended
            LessOrGreater
            Ordered
            Unordered
            LogicalEqual
            LogicalNotEqual
            LogicalOr
            LogicalAnd
            IEqual
            INotEqual
            UGreaterThan
            SGreaterThan
            UGreaterThanEqual
            SGreaterThanEqual
            ULessThan
            SLessThan
            ULessThanEqual
            SLessThanEqual
            FOrdEqual
            FUnordEqual
            FOrdNotEqual
            FUnordNotEqual
            FOrdLessThan
            FUnordLessThan
            FOrdGreaterThan
            FUnordGreaterThan
            FOrdLessThanEqual
            FUnordLessThanEqual
            FOrdGreaterThanEqual
            FUnordGreaterThanEqual
            ShiftRightLogical
            ShiftRightArithmetic
            ShiftLeftLogical
            BitwiseOr
            BitwiseXor
            BitwiseAnd
        ]
        IntegerDot { result_type: Id, result: Id, left: Id, right: Id, packing: Option<PackedVectorFormat> } IntegerDotOp [
            SDot
            UDot
            SUDot
        ]
        IntegerDotAdd { result_type: Id, result: Id, left: Id, right: Id, accumulator: Id, packing: Option<PackedVectorFormat> } IntegerDotAddOp [
            SDotAccSat
            UDotAccSat
            SUDotAccSat
        ]
        AtomicUpdate { result_type: Id, result: Id, pointer: Id, memory: Id, semantics: Id, value: Id } AtomicUpdateOp [
            AtomicExchange
            AtomicIAdd
            AtomicISub
            AtomicSMin
            AtomicUMin
            AtomicSMax
            AtomicUMax
            AtomicAnd
            AtomicOr
            AtomicXor
            AtomicFMinEXT
            AtomicFMaxEXT
            AtomicFAddEXT
        ]
        SubgroupArithmetic { result_type: Id, result: Id, execution: Id, operation: GroupOperation, value: Id, cluster_size: Option<Id> } SubgroupArithmeticOp [
            GroupNonUniformIAdd
            GroupNonUniformFAdd
            GroupNonUniformIMul
            GroupNonUniformFMul
            GroupNonUniformSMin
            GroupNonUniformUMin
            GroupNonUniformFMin
            GroupNonUniformSMax
            GroupNonUniformUMax
            GroupNonUniformFMax
            GroupNonUniformBitwiseAnd
            GroupNonUniformBitwiseOr
            GroupNonUniformBitwiseXor
            GroupNonUniformLogicalAnd
            GroupNonUniformLogicalOr
            GroupNonUniformLogicalXor
        ]
    }
    singles {
        Nop {}
        Undef { result_type: Id, result: Id }
        SourceContinued { continued_source: Text<'a> }
        Source { source_language: SourceLanguage, version: u32, file: Option<Id>, source: Option<Text<'a>> }
        SourceExtension { extension: Text<'a> }
        Name { target: Id, name: Text<'a> }
        MemberName { structure_type: Id, member: u32, name: Text<'a> }
        String { result: Id, string: Text<'a> }
        Line { file: Id, line: u32, column: u32 }
        Extension { name: Text<'a> }
        ExtInstImport { result: Id, name: Text<'a> }
        ExtInst { result_type: Id, result: Id, set: Id, instruction: u32, operands: &'a [Id] }
        MemoryModel { addressing_model: AddressingModel, memory_model: MemoryModel }
        EntryPoint { execution_model: ExecutionModel, entry_point: Id, name: Text<'a>, interface: &'a [Id] }
        ExecutionMode { entry_point: Id, mode: ExecutionMode, parameters: &'a [u32] }
        Capability { capability: Capability }
        TypeVoid { result: Id }
        TypeBool { result: Id }
        TypeInt { result: Id, width: u32, signedness: u32 }
        TypeFloat { result: Id, width: u32, encoding: Option<FPEncoding> }
        TypeVector { result: Id, component_type: Id, component_count: u32 }
        TypeMatrix { result: Id, column_type: Id, column_count: u32 }
        TypeImage { result: Id, sampled_type: Id, dim: Dim, depth: u32, arrayed: u32, multisampled: u32, sampled: u32, image_format: ImageFormat, access_qualifier: Option<AccessQualifier> }
        TypeSampler { result: Id }
        TypeSampledImage { result: Id, image_type: Id }
        TypeArray { result: Id, element_type: Id, length: Id }
        TypeRuntimeArray { result: Id, element_type: Id }
        TypeStruct { result: Id, member_types: &'a [Id] }
        TypeOpaque { result: Id, name: Text<'a> }
        TypePointer { result: Id, storage_class: StorageClass, pointee: Id }
        TypeFunction { result: Id, return_type: Id, parameter_types: &'a [Id] }
        TypeEvent { result: Id }
        TypeDeviceEvent { result: Id }
        TypeReserveId { result: Id }
        TypeQueue { result: Id }
        TypePipe { result: Id, qualifier: AccessQualifier }
        TypeForwardPointer { pointer_type: Id, storage_class: StorageClass }
        ConstantTrue { result_type: Id, result: Id }
        ConstantFalse { result_type: Id, result: Id }
        Constant { result_type: Id, result: Id, value: &'a [u32] }
        ConstantComposite { result_type: Id, result: Id, constituents: &'a [Id] }
        ConstantSampler { result_type: Id, result: Id, sampler_addressing_mode: SamplerAddressingMode, param: u32, sampler_filter_mode: SamplerFilterMode }
        ConstantNull { result_type: Id, result: Id }
        SpecConstantTrue { result_type: Id, result: Id }
        SpecConstantFalse { result_type: Id, result: Id }
        SpecConstant { result_type: Id, result: Id, value: &'a [u32] }
        SpecConstantComposite { result_type: Id, result: Id, constituents: &'a [Id] }
        SpecConstantOp { result_type: Id, result: Id, opcode: Op, operands: &'a [u32] }
        Function { result_type: Id, result: Id, function_control: FunctionControl, function_type: Id }
        FunctionParameter { result_type: Id, result: Id }
        FunctionEnd {}
        FunctionCall { result_type: Id, result: Id, function: Id, arguments: &'a [Id] }
        Variable { result_type: Id, result: Id, storage_class: StorageClass, initializer: Option<Id> }
        ImageTexelPointer { result_type: Id, result: Id, image: Id, coordinate: Id, sample: Id }
        Load { result_type: Id, result: Id, pointer: Id, memory_access: Option<MemoryAccess>, parameters: &'a [u32] }
        Store { pointer: Id, object: Id, memory_access: Option<MemoryAccess>, parameters: &'a [u32] }
        CopyMemory { target: Id, source: Id, memory_access: Option<MemoryAccess>, parameters: &'a [u32] }
        CopyMemorySized { target: Id, source: Id, size: Id, memory_access: Option<MemoryAccess>, parameters: &'a [u32] }
        AccessChain { result_type: Id, result: Id, base: Id, indexes: &'a [Id] }
        InBoundsAccessChain { result_type: Id, result: Id, base: Id, indexes: &'a [Id] }
        PtrAccessChain { result_type: Id, result: Id, base: Id, element: Id, indexes: &'a [Id] }
        ArrayLength { result_type: Id, result: Id, structure: Id, array_member: u32 }
        GenericPtrMemSemantics { result_type: Id, result: Id, pointer: Id }
        InBoundsPtrAccessChain { result_type: Id, result: Id, base: Id, element: Id, indexes: &'a [Id] }
        Decorate { target: Id, decoration: Decoration, parameters: &'a [u32] }
        MemberDecorate { structure_type: Id, member: u32, decoration: Decoration, parameters: &'a [u32] }
        DecorationGroup { result: Id }
        GroupDecorate { decoration_group: Id, targets: &'a [Id] }
        GroupMemberDecorate { decoration_group: Id, targets: &'a [u32] }
        VectorExtractDynamic { result_type: Id, result: Id, vector: Id, index: Id }
        VectorInsertDynamic { result_type: Id, result: Id, vector: Id, component: Id, index: Id }
        VectorShuffle { result_type: Id, result: Id, vector_1: Id, vector_2: Id, components: &'a [u32] }
        CompositeConstruct { result_type: Id, result: Id, constituents: &'a [Id] }
        CompositeExtract { result_type: Id, result: Id, composite: Id, indexes: &'a [u32] }
        CompositeInsert { result_type: Id, result: Id, object: Id, composite: Id, indexes: &'a [u32] }
        CopyObject { result_type: Id, result: Id, operand: Id }
        Transpose { result_type: Id, result: Id, matrix: Id }
        SampledImage { result_type: Id, result: Id, image: Id, sampler: Id }
        ImageSampleImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSampleExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSampleDrefImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSampleDrefExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSampleProjImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSampleProjExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSampleProjDrefImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSampleProjDrefExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageFetch { result_type: Id, result: Id, image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageGather { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, component: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageDrefGather { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageRead { result_type: Id, result: Id, image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageWrite { image: Id, coordinate: Id, texel: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        Image { result_type: Id, result: Id, sampled_image: Id }
        ImageQueryFormat { result_type: Id, result: Id, image: Id }
        ImageQueryOrder { result_type: Id, result: Id, image: Id }
        ImageQuerySizeLod { result_type: Id, result: Id, image: Id, level_of_detail: Id }
        ImageQuerySize { result_type: Id, result: Id, image: Id }
        ImageQueryLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id }
        ImageQueryLevels { result_type: Id, result: Id, image: Id }
        ImageQuerySamples { result_type: Id, result: Id, image: Id }
        GenericCastToPtrExplicit { result_type: Id, result: Id, pointer: Id, storage: StorageClass }
        Select { result_type: Id, result: Id, condition: Id, if_true: Id, if_false: Id }
        BitFieldInsert { result_type: Id, result: Id, base: Id, insert: Id, offset: Id, count: Id }
        BitFieldSExtract { result_type: Id, result: Id, base: Id, offset: Id, count: Id }
        BitFieldUExtract { result_type: Id, result: Id, base: Id, offset: Id, count: Id }
        EmitVertex {}
        EndPrimitive {}
        EmitStreamVertex { stream: Id }
        EndStreamPrimitive { stream: Id }
        ControlBarrier { execution: Id, memory: Id, semantics: Id }
        MemoryBarrier { memory: Id, semantics: Id }
        AtomicLoad { result_type: Id, result: Id, pointer: Id, memory: Id, semantics: Id }
        AtomicStore { pointer: Id, memory: Id, semantics: Id, value: Id }
        AtomicCompareExchange { result_type: Id, result: Id, pointer: Id, memory: Id, equal: Id, unequal: Id, value: Id, comparator: Id }
        AtomicCompareExchangeWeak { result_type: Id, result: Id, pointer: Id, memory: Id, equal: Id, unequal: Id, value: Id, comparator: Id }
        AtomicIIncrement { result_type: Id, result: Id, pointer: Id, memory: Id, semantics: Id }
        AtomicIDecrement { result_type: Id, result: Id, pointer: Id, memory: Id, semantics: Id }
        Phi { result_type: Id, result: Id, sources: &'a [PhiSource] }
        LoopMerge { merge_block: Id, continue_target: Id, loop_control: LoopControl, parameters: &'a [u32] }
        SelectionMerge { merge_block: Id, selection_control: SelectionControl }
        Label { result: Id }
        Branch { target_label: Id }
        BranchConditional { condition: Id, true_label: Id, false_label: Id, branch_weights: &'a [u32] }
        Switch { selector: Id, default: Id, cases: Cases<'a> }
        Kill {}
        Return {}
        ReturnValue { value: Id }
        Unreachable {}
        LifetimeStart { pointer: Id, size: u32 }
        LifetimeStop { pointer: Id, size: u32 }
        GroupAsyncCopy { result_type: Id, result: Id, execution: Id, destination: Id, source: Id, num_elements: Id, stride: Id, event: Id }
        GroupWaitEvents { execution: Id, num_events: Id, events_list: Id }
        GroupAll { result_type: Id, result: Id, execution: Id, predicate: Id }
        GroupAny { result_type: Id, result: Id, execution: Id, predicate: Id }
        GroupBroadcast { result_type: Id, result: Id, execution: Id, value: Id, local_id: Id }
        GroupIAdd { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupFAdd { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupFMin { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupUMin { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupSMin { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupFMax { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupUMax { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupSMax { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        ImageSparseSampleImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseSampleExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSparseSampleDrefImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseSampleDrefExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSparseSampleProjImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseSampleProjExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSparseSampleProjDrefImplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseSampleProjDrefExplicitLod { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: ImageOperands, parameters: &'a [u32] }
        ImageSparseFetch { result_type: Id, result: Id, image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseGather { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, component: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseDrefGather { result_type: Id, result: Id, sampled_image: Id, coordinate: Id, dref: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        ImageSparseTexelsResident { result_type: Id, result: Id, resident_code: Id }
        NoLine {}
        AtomicFlagTestAndSet { result_type: Id, result: Id, pointer: Id, memory: Id, semantics: Id }
        AtomicFlagClear { pointer: Id, memory: Id, semantics: Id }
        ImageSparseRead { result_type: Id, result: Id, image: Id, coordinate: Id, image_operands: Option<ImageOperands>, parameters: &'a [u32] }
        SizeOf { result_type: Id, result: Id, pointer: Id }
        TypePipeStorage { result: Id }
        TypeNamedBarrier { result: Id }
        NamedBarrierInitialize { result_type: Id, result: Id, subgroup_count: Id }
        MemoryNamedBarrier { named_barrier: Id, memory: Id, semantics: Id }
        ModuleProcessed { process: Text<'a> }
        ExecutionModeId { entry_point: Id, mode: ExecutionMode, parameters: &'a [u32] }
        DecorateId { target: Id, decoration: Decoration, parameters: &'a [u32] }
        GroupNonUniformElect { result_type: Id, result: Id, execution: Id }
        GroupNonUniformAll { result_type: Id, result: Id, execution: Id, predicate: Id }
        GroupNonUniformAny { result_type: Id, result: Id, execution: Id, predicate: Id }
        GroupNonUniformAllEqual { result_type: Id, result: Id, execution: Id, value: Id }
        GroupNonUniformBroadcast { result_type: Id, result: Id, execution: Id, value: Id, invocation_id: Id }
        GroupNonUniformBroadcastFirst { result_type: Id, result: Id, execution: Id, value: Id }
        GroupNonUniformBallot { result_type: Id, result: Id, execution: Id, predicate: Id }
        GroupNonUniformInverseBallot { result_type: Id, result: Id, execution: Id, value: Id }
        GroupNonUniformBallotBitExtract { result_type: Id, result: Id, execution: Id, value: Id, index: Id }
        GroupNonUniformBallotBitCount { result_type: Id, result: Id, execution: Id, operation: GroupOperation, value: Id }
        GroupNonUniformBallotFindLSB { result_type: Id, result: Id, execution: Id, value: Id }
        GroupNonUniformBallotFindMSB { result_type: Id, result: Id, execution: Id, value: Id }
        GroupNonUniformShuffle { result_type: Id, result: Id, execution: Id, value: Id, invocation_id: Id }
        GroupNonUniformShuffleXor { result_type: Id, result: Id, execution: Id, value: Id, mask: Id }
        GroupNonUniformShuffleUp { result_type: Id, result: Id, execution: Id, value: Id, delta: Id }
        GroupNonUniformShuffleDown { result_type: Id, result: Id, execution: Id, value: Id, delta: Id }
        GroupNonUniformQuadBroadcast { result_type: Id, result: Id, execution: Id, value: Id, index: Id }
        GroupNonUniformQuadSwap { result_type: Id, result: Id, execution: Id, value: Id, direction: Id }
        CopyLogical { result_type: Id, result: Id, operand: Id }
        PtrEqual { result_type: Id, result: Id, operand_1: Id, operand_2: Id }
        PtrNotEqual { result_type: Id, result: Id, operand_1: Id, operand_2: Id }
        PtrDiff { result_type: Id, result: Id, operand_1: Id, operand_2: Id }
        ColorAttachmentReadEXT { result_type: Id, result: Id, attachment: Id, sample: Option<Id> }
        DepthAttachmentReadEXT { result_type: Id, result: Id, sample: Option<Id> }
        StencilAttachmentReadEXT { result_type: Id, result: Id, sample: Option<Id> }
        TerminateInvocation {}
        TypeUntypedPointerKHR { result: Id, storage_class: StorageClass }
        UntypedVariableKHR { result_type: Id, result: Id, storage_class: StorageClass, data_type: Option<Id>, initializer: Option<Id> }
        UntypedAccessChainKHR { result_type: Id, result: Id, base_type: Id, base: Id, indexes: &'a [Id] }
        UntypedInBoundsAccessChainKHR { result_type: Id, result: Id, base_type: Id, base: Id, indexes: &'a [Id] }
        SubgroupBallotKHR { result_type: Id, result: Id, predicate: Id }
        SubgroupFirstInvocationKHR { result_type: Id, result: Id, value: Id }
        UntypedPtrAccessChainKHR { result_type: Id, result: Id, base_type: Id, base: Id, element: Id, indexes: &'a [Id] }
        UntypedInBoundsPtrAccessChainKHR { result_type: Id, result: Id, base_type: Id, base: Id, element: Id, indexes: &'a [Id] }
        UntypedArrayLengthKHR { result_type: Id, result: Id, structure: Id, pointer: Id, array_member: u32 }
        UntypedPrefetchKHR { pointer_type: Id, num_bytes: Id, rw: Option<Id>, locality: Option<Id>, cache_type: Option<Id> }
        FmaKHR { result_type: Id, result: Id, operand_1: Id, operand_2: Id, operand_3: Id }
        SubgroupAllKHR { result_type: Id, result: Id, predicate: Id }
        SubgroupAnyKHR { result_type: Id, result: Id, predicate: Id }
        SubgroupAllEqualKHR { result_type: Id, result: Id, predicate: Id }
        GroupNonUniformRotateKHR { result_type: Id, result: Id, execution: Id, value: Id, delta: Id, cluster_size: Option<Id> }
        SubgroupReadInvocationKHR { result_type: Id, result: Id, value: Id, index: Id }
        ExtInstWithForwardRefsKHR { result_type: Id, result: Id, set: Id, instruction: u32, operands: &'a [Id] }
        UntypedGroupAsyncCopyKHR { result_type: Id, result: Id, execution: Id, destination: Id, source: Id, element_num_bytes: Id, num_elements: Id, stride: Id, event: Id, destination_memory_operands: Option<MemoryAccess>, parameters: &'a [u32] }
        TraceRayKHR { accel: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload: Id }
        ExecuteCallableKHR { sbt_index: Id, callable_data: Id }
        ConvertUToAccelerationStructureKHR { result_type: Id, result: Id, accel: Id }
        IgnoreIntersectionKHR {}
        TerminateRayKHR {}
        TypeCooperativeMatrixKHR { result: Id, component_type: Id, scope: Id, rows: Id, columns: Id, role: Id }
        CooperativeMatrixLoadKHR { result_type: Id, result: Id, pointer: Id, memory_layout: Id, stride: Option<Id>, memory_operand: Option<MemoryAccess>, parameters: &'a [u32] }
        CooperativeMatrixStoreKHR { pointer: Id, object: Id, memory_layout: Id, stride: Option<Id>, memory_operand: Option<MemoryAccess>, parameters: &'a [u32] }
        CooperativeMatrixMulAddKHR { result_type: Id, result: Id, a: Id, b: Id, c: Id, cooperative_matrix_operands: Option<CooperativeMatrixOperands> }
        CooperativeMatrixLengthKHR { result_type: Id, result: Id, matrix_type: Id }
        ConstantCompositeReplicateEXT { result_type: Id, result: Id, value: Id }
        SpecConstantCompositeReplicateEXT { result_type: Id, result: Id, value: Id }
        CompositeConstructReplicateEXT { result_type: Id, result: Id, value: Id }
        TypeRayQueryKHR { result: Id }
        RayQueryInitializeKHR { ray_query: Id, accel: Id, ray_flags: Id, cull_mask: Id, ray_origin: Id, ray_t_min: Id, ray_direction: Id, ray_t_max: Id }
        RayQueryTerminateKHR { ray_query: Id }
        RayQueryGenerateIntersectionKHR { ray_query: Id, hit_t: Id }
        RayQueryConfirmIntersectionKHR { ray_query: Id }
        RayQueryProceedKHR { result_type: Id, result: Id, ray_query: Id }
        RayQueryGetIntersectionTypeKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        ReadClockKHR { result_type: Id, result: Id, scope: Id }
        GroupNonUniformQuadAllKHR { result_type: Id, result: Id, predicate: Id }
        GroupNonUniformQuadAnyKHR { result_type: Id, result: Id, predicate: Id }
        TypeBufferEXT { result: Id, storage_class: StorageClass }
        BufferPointerEXT { result_type: Id, result: Id, buffer: Id }
        UntypedImageTexelPointerEXT { result_type: Id, result: Id, image_type: Id, image: Id, coordinate: Id, sample: Id }
        MemberDecorateIdEXT { structure_type: Id, member: u32, decoration: Decoration, parameters: &'a [u32] }
        ConstantSizeOfEXT { result_type: Id, result: Id, measured_type: Id }
        TypeVectorIdEXT { result: Id, component_type: Id, component_count: Id }
        EmitMeshTasksEXT { group_count_x: Id, group_count_y: Id, group_count_z: Id, payload: Option<Id> }
        SetMeshOutputsEXT { vertex_count: Id, primitive_count: Id }
        GroupNonUniformPartitionEXT { result_type: Id, result: Id, value: Id }
        HitObjectRecordFromQueryEXT { hit_object: Id, ray_query: Id, sbt_record_index: Id, hit_object_attributes: Id }
        HitObjectRecordMissEXT { hit_object: Id, ray_flags: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id }
        HitObjectRecordMissMotionEXT { hit_object: Id, ray_flags: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, current_time: Id }
        HitObjectGetIntersectionTriangleVertexPositionsEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetRayFlagsEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectSetShaderBindingTableRecordIndexEXT { hit_object: Id, sbt_record_index: Id }
        HitObjectReorderExecuteShaderEXT { hit_object: Id, payload: Id, hint: Option<Id>, bits: Option<Id> }
        HitObjectTraceReorderExecuteEXT { hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload: Id, hint: Option<Id>, bits: Option<Id> }
        HitObjectTraceMotionReorderExecuteEXT { hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, current_time: Id, payload: Id, hint: Option<Id>, bits: Option<Id> }
        TypeHitObjectEXT { result: Id }
        ReorderThreadWithHintEXT { hint: Id, bits: Id }
        ReorderThreadWithHitObjectEXT { hit_object: Id, hint: Option<Id>, bits: Option<Id> }
        HitObjectTraceRayEXT { hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload: Id }
        HitObjectTraceRayMotionEXT { hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, current_time: Id, payload: Id }
        HitObjectRecordEmptyEXT { hit_object: Id }
        HitObjectExecuteShaderEXT { hit_object: Id, payload: Id }
        HitObjectGetCurrentTimeEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetAttributesEXT { hit_object: Id, hit_object_attribute: Id }
        HitObjectGetHitKindEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetPrimitiveIndexEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetGeometryIndexEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetInstanceIdEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetInstanceCustomIndexEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetObjectRayOriginEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetObjectRayDirectionEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetWorldRayDirectionEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetWorldRayOriginEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetObjectToWorldEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetWorldToObjectEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetRayTMaxEXT { result_type: Id, result: Id, hit_object: Id }
        ReportIntersectionKHR { result_type: Id, result: Id, hit: Id, hit_kind: Id }
        RayQueryGetIntersectionTriangleVertexPositionsKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        TypeAccelerationStructureKHR { result: Id }
        HitObjectGetRayTMinEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetShaderBindingTableRecordIndexEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectGetShaderRecordBufferHandleEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectIsEmptyEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectIsHitEXT { result_type: Id, result: Id, hit_object: Id }
        HitObjectIsMissEXT { result_type: Id, result: Id, hit_object: Id }
        BeginInvocationInterlockEXT {}
        EndInvocationInterlockEXT {}
        DemoteToHelperInvocation {}
        IsHelperInvocationEXT { result_type: Id, result: Id }
        AssumeTrueKHR { condition: Id }
        ExpectKHR { result_type: Id, result: Id, value: Id, expected_value: Id }
        DecorateString { target: Id, decoration: Decoration, parameters: &'a [u32] }
        MemberDecorateString { struct_type: Id, member: u32, decoration: Decoration, parameters: &'a [u32] }
        RayQueryGetRayTMinKHR { result_type: Id, result: Id, ray_query: Id }
        RayQueryGetRayFlagsKHR { result_type: Id, result: Id, ray_query: Id }
        RayQueryGetIntersectionTKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionInstanceCustomIndexKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionInstanceIdKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionGeometryIndexKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionPrimitiveIndexKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionBarycentricsKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionFrontFaceKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionCandidateAABBOpaqueKHR { result_type: Id, result: Id, ray_query: Id }
        RayQueryGetIntersectionObjectRayDirectionKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionObjectRayOriginKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetWorldRayDirectionKHR { result_type: Id, result: Id, ray_query: Id }
        RayQueryGetWorldRayOriginKHR { result_type: Id, result: Id, ray_query: Id }
        RayQueryGetIntersectionObjectToWorldKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        RayQueryGetIntersectionWorldToObjectKHR { result_type: Id, result: Id, ray_query: Id, intersection: Id }
        ArithmeticFenceEXT { result_type: Id, result: Id, target: Id }
        GroupIMulKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupFMulKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupBitwiseAndKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupBitwiseOrKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupBitwiseXorKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupLogicalAndKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupLogicalOrKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
        GroupLogicalXorKHR { result_type: Id, result: Id, execution: Id, operation: GroupOperation, x: Id }
    }
}
