//! Small modules for unit tests, from assembly and from GLSL.

use super::binary::Module;
use crate::build::toolchain::spirv_tools;
use crate::manifest::target::TargetEnv;

/// A module whose one function holds the blocks of `body`, which may use `%true`.
pub fn with_main(body: &str) -> Module {
    let text = format!(
        "OpCapability Shader
         OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main \"main\"
         OpExecutionMode %main LocalSize 1 1 1
         %void = OpTypeVoid
         %signature = OpTypeFunction %void
         %bool = OpTypeBool
         %true = OpConstantTrue %bool
         %main = OpFunction %void None %signature
         {body}
         OpFunctionEnd"
    );
    spirv_tools::assemble(&text, TargetEnv::Vulkan1_1).unwrap()
}

/// The instructions as assembly.
pub fn listing(module: &Module) -> String {
    let text = spirv_tools::disassemble(module).unwrap();
    text.lines()
        .filter(|line| !line.starts_with(';'))
        .map(|line| line.trim().to_owned() + "\n")
        .collect()
}

/// An unoptimised module from GLSL.
pub fn from_source(name: &str, bytes: &[u8]) -> Module {
    for_target(name, str::from_utf8(bytes).unwrap(), TargetEnv::Vulkan1_1)
}

/// The same, for Vulkan 1.1 or 1.3.
pub fn for_target(name: &str, text: &str, target: TargetEnv) -> Module {
    let version = match target {
        TargetEnv::Vulkan1_1 => shaderc::EnvVersion::Vulkan1_1,
        TargetEnv::Vulkan1_3 => shaderc::EnvVersion::Vulkan1_3,
        _ => panic!("no sample is made for {target}"),
    };
    let mut options = shaderc::CompileOptions::new().unwrap();
    options.set_target_env(shaderc::TargetEnv::Vulkan, version as u32);
    let kind = if name.ends_with(".frag") {
        shaderc::ShaderKind::Fragment
    } else {
        shaderc::ShaderKind::Compute
    };
    let compiled = shaderc::Compiler::new().unwrap().compile_into_spirv(
        text,
        kind,
        name,
        "main",
        Some(&options),
    );
    Module::from_bytes(compiled.unwrap().as_binary_u8()).unwrap()
}
