//! GLSL to unoptimised SPIR-V, through the bundled shaderc.

use std::cell::Cell;

use shaderc::{CompileOptions, ResolvedInclude, ShaderKind, SpirvVersion};

use super::error::{Objection, TranslateError, TranslateFault};
use super::input::CompilerInput;
use super::{glslang, messages};
use crate::manifest::target::{DebugInfo, Stage, TargetEnv};
use crate::spirv::binary::Module;
use crate::support::limits;

/// Started at the first shader, so that a build that compiles nothing does not pay for it.
#[derive(Default)]
pub struct FrontEnd(Option<shaderc::Compiler>);

impl FrontEnd {
    /// Gives the module and the warnings.
    pub fn compile(
        &mut self,
        input: &CompilerInput,
    ) -> Result<(Module, Vec<TranslateError>), TranslateError> {
        let compiler = match &mut self.0 {
            Some(compiler) => compiler,
            empty => empty.insert(shaderc::Compiler::new().map_err(Objection::of)?),
        };
        let followed = Cell::new(0);
        let mut options = CompileOptions::new().map_err(Objection::of)?;
        let vulkan = input.target.vulkan();
        options.set_target_env(
            shaderc::TargetEnv::Vulkan,
            u32::from(vulkan.0) << 22 | u32::from(vulkan.1) << 12,
        );
        if input.target == TargetEnv::Vulkan1_1Spirv1_4 {
            options.set_target_spirv(SpirvVersion::V1_4);
        }
        if input.debug >= DebugInfo::Source {
            options.set_generate_debug_info();
        }
        glslang::spvkiln_want_full_debug_info(input.debug == DebugInfo::Full);
        options.set_include_callback(|wanted, _, includer, depth| {
            // glslang goes on after an error, so once past a limit every include is refused.
            followed.set(if depth > limits::INCLUDE_DEPTH { usize::MAX } else { followed.get().saturating_add(1) });
            if followed.get() > limits::INCLUDES {
                let (depth, count) = (limits::INCLUDE_DEPTH, limits::INCLUDES);
                return Err(format!("includes go past the limit of {depth} levels or {count} in all; does a header include itself with no guard?"));
            }
            let includer = input.files.iter().find(|file| file.name == includer);
            let link = includer.and_then(|file| file.includes.iter().find(|(text, _)| text == wanted));
            let file = link.and_then(|(_, file)| input.files.get((*file)?)).ok_or("it is not among the declared sources")?;
            Ok(ResolvedInclude { resolved_name: file.name.clone(), content: file.text.to_string() })
        });
        let main = &input.files[0];
        if let Some(file) = input.files.iter().position(|file| file.text.contains('\0')) {
            return Err(TranslateError {
                file,
                ..TranslateFault::Nul.into()
            });
        }
        match compiler.compile_into_spirv(
            &main.text,
            kind(input.stage),
            &main.name,
            "main",
            Some(&options),
        ) {
            Ok(artifact) => {
                let module =
                    Module::from_words(artifact.as_binary().to_vec()).map_err(Objection::of)?;
                Ok((
                    module,
                    messages::warnings(&artifact.get_warning_messages(), &input.file_names()),
                ))
            }
            Err(shaderc::Error::CompilationError(_, log) | shaderc::Error::InvalidStage(log)) => {
                Err(messages::first_error(&log, &input.file_names()))
            }
            Err(other) => Err(Objection::of(other).into()),
        }
    }
}

fn kind(stage: Option<Stage>) -> ShaderKind {
    let Some(stage) = stage else {
        return ShaderKind::DefaultCompute;
    };
    match stage {
        Stage::Compute => ShaderKind::Compute,
        Stage::Vertex => ShaderKind::Vertex,
        Stage::Fragment => ShaderKind::Fragment,
        Stage::Geometry => ShaderKind::Geometry,
        Stage::TessellationControl => ShaderKind::TessControl,
        Stage::TessellationEvaluation => ShaderKind::TessEvaluation,
        Stage::Task => ShaderKind::Task,
        Stage::Mesh => ShaderKind::Mesh,
        Stage::RayGeneration => ShaderKind::RayGeneration,
        Stage::Intersection => ShaderKind::Intersection,
        Stage::AnyHit => ShaderKind::AnyHit,
        Stage::ClosestHit => ShaderKind::ClosestHit,
        Stage::Miss => ShaderKind::Miss,
        Stage::Callable => ShaderKind::Callable,
    }
}
