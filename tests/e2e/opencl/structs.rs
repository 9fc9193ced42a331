//! Structures that clspv has turned into plain words.

use super::tested;
use crate::project::Project;

/// In clspv's form: `kernel void add(global P* out, P p) { out[1].b = p.a + p.b; }`, where `P` is `{int a; float b;}`.
const KERNEL: &str = r#"%clspv = OpExtInstImport "NonSemantic.ClspvReflection.5"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %add "add"
OpExecutionMode %add LocalSize 1 1 1
%s_add = OpString "add"
%s_out = OpString "out"
%s_p = OpString "p"
%s_value = OpString "P"
%s_pointer = OpString "P*"
OpMemberDecorate %words 0 Offset 0
OpMemberDecorate %words 1 Offset 4
OpMemberDecorate %pushed 0 Offset 0
OpDecorate %pushed Block
OpDecorate %floats ArrayStride 4
OpMemberDecorate %buffer 0 Offset 0
OpDecorate %buffer Block
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u3 = OpConstant %uint 3
%u8 = OpConstant %uint 8
%words = OpTypeStruct %uint %uint
%pushed = OpTypeStruct %words
%floats = OpTypeRuntimeArray %float
%buffer = OpTypeStruct %floats
%to_pushed = OpTypePointer PushConstant %pushed
%to_word = OpTypePointer PushConstant %uint
%to_buffer = OpTypePointer StorageBuffer %buffer
%to_float = OpTypePointer StorageBuffer %float
%p = OpVariable %to_pushed PushConstant
%out = OpVariable %to_buffer StorageBuffer
%add = OpFunction %void None %function
%start = OpLabel
%at_a = OpAccessChain %to_word %p %u0 %u0
%at_b = OpAccessChain %to_word %p %u0 %u1
%word_a = OpLoad %uint %at_a
%word_b = OpLoad %uint %at_b
%a = OpConvertSToF %float %word_a
%b = OpBitcast %float %word_b
%sum = OpFAdd %float %a %b
%at_sum = OpAccessChain %to_float %out %u0 %u3
OpStore %at_sum %sum
OpReturn
OpFunctionEnd
%kernel = OpExtInst %void %clspv Kernel %add %s_add
%i_out = OpExtInst %void %clspv ArgumentInfo %s_out %s_pointer
%r0 = OpExtInst %void %clspv ArgumentStorageBuffer %kernel %u0 %u0 %u0 %i_out
%i_p = OpExtInst %void %clspv ArgumentInfo %s_p %s_value
%r1 = OpExtInst %void %clspv ArgumentPodPushConstant %kernel %u1 %u0 %u8 %i_p
"#;

#[test]
fn a_case_declares_the_members_or_is_told_how_to() {
    let with = |structs: &str| {
        let case = format!(
            "- name: adds\n  variants: k\n  inputs: {{p: [-3, 0.5], out: [1, 2, 3, 4]}}\n  expect: {{out: [1, 2, 3, -2.5]}}\n  {structs}"
        );
        tested(
            &Project::with(&[("src/k.spvasm", KERNEL), ("src/k.test.yaml", &case)]),
            "",
        )
    };
    with("structs: {P: [int, float]}")
        .succeeds()
        .says("1 checked");
    with("structs: {P: [int, 'float[1]']}").succeeds();
    with("").fails_with(&["k.test.yaml:", "`structs: {P: ["]);
    for (structs, message) in [
        ("{P: [int, float2]}", "take 16 bytes, but `p` has 8"),
        ("{P: [int, real]}", "`real` is not a scalar or vector type"),
        (
            "{Q: [int, float]}",
            "no argument of the kernel has the type `Q`",
        ),
        ("{P: []}", "must be a list"),
    ] {
        with(&format!("structs: {structs}")).fails_with(&[message, "k.test.yaml:5"]);
    }
}
