//! The arguments that each kind of external compiler is run with.

use super::input::CompilerInput;
use super::kind::ExternalKind;
use crate::build::source::Language;
use crate::manifest::target::{DebugInfo, Stage};

/// Makes slangc declare the bindings that the entry point does not use.
pub const KEEP_UNUSED: &str = "-preserve-params";

/// Asks for an unoptimised module with every binding, so that reflection sees all of it. The variant's `own`
/// arguments come after ours, and so win.
pub fn to_compile(
    kind: ExternalKind,
    input: &CompilerInput,
    own: &[String],
    output: &str,
) -> Vec<String> {
    let (options, output_flag) = match kind {
        ExternalKind::Glslc => (glslc(input), "-o"),
        ExternalKind::Dxc => (dxc(input), "-Fo"),
        ExternalKind::Slangc => (slangc(input), "-o"),
        _ => (by_level(input, " -g", " -g").to_owned(), "-o"),
    };
    let files = [
        format!("./{}", input.files[0].name),
        output_flag.into(),
        output.into(),
    ];
    options
        .split_whitespace()
        .map(str::to_owned)
        .chain(own.iter().cloned())
        .chain(files)
        .collect()
}

fn by_level(input: &CompilerInput, source: &'static str, full: &'static str) -> &'static str {
    match input.debug {
        DebugInfo::None | DebugInfo::Names => "",
        DebugInfo::Source => source,
        DebugInfo::Full => full,
    }
}

fn glslc(input: &CompilerInput) -> String {
    let (vulkan, spirv) = (input.target.vulkan(), input.target.spirv());
    let mut line = format!("--target-env=vulkan{vulkan} --target-spv=spv{spirv} -O0");
    line.extend(
        input
            .stage
            .map(|stage| format!(" -fshader-stage={}", stage.extension())),
    );
    if input.language == Language::Hlsl {
        line += &format!(" -x hlsl -fentry-point={}", input.entry_point);
    }
    line + by_level(input, " -g", " -g")
}

fn dxc(input: &CompilerInput) -> String {
    let newest = if input.target.vulkan().1 == 4 {
        "1.3"
    } else {
        "1.4"
    };
    let target = input
        .target
        .name()
        .replace("spv", "spirv")
        .replace("1.4", newest);
    let profile = match input.stage.unwrap_or(Stage::Compute) {
        Stage::Compute => "cs",
        Stage::Vertex => "vs",
        Stage::Fragment => "ps",
        Stage::Geometry => "gs",
        Stage::TessellationControl => "hs",
        Stage::TessellationEvaluation => "ds",
        Stage::Task => "as",
        Stage::Mesh => "ms",
        _ => "lib",
    };
    let entry = &input.entry_point;
    format!(
        "-spirv -fspv-target-env={target} -T {profile}_6_6 -E {entry} -O0 -fspv-preserve-bindings"
    ) + by_level(input, " -Zi", " -Zi -fspv-debug=vulkan-with-source")
}

fn slangc(input: &CompilerInput) -> String {
    let (spirv, entry) = (input.target.spirv(), &input.entry_point);
    let stage = input.stage.unwrap_or(Stage::Compute).hlsl_name();
    let mut line = format!(
        "-target spirv -profile spirv_{}_{} -O0 {KEEP_UNUSED} -fvk-use-entrypoint-name -entry {entry} -stage {stage}",
        spirv.0, spirv.1
    );
    if !input.files[0]
        .name
        .ends_with(&format!(".{}", input.language))
    {
        line += &format!(" -lang {}", input.language);
    }
    line + by_level(input, " -g1", " -g2")
}
