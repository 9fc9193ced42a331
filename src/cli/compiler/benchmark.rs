//! Times the representation against glslang, and checks that every module comes back from it byte for byte.

use std::hint::black_box;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;

use super::expand::ListArguments;
use crate::build::expand::VariantSources;
use crate::build::link::Build;
use crate::build::source::Language;
use crate::build::toolchain::glsl::FrontEnd;
use crate::spirv::binary::{Module, ParseError};
use crate::spirv::ir::{Functions, Index};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Inputs;
use crate::support::terminal;

/// Compiles each GLSL variant, and times reading and writing its module.
#[derive(Parser)]
pub struct Arguments {
    /// Also pass the modules of this built folder through the representation
    #[arg(long, value_name = "OUT")]
    built: Vec<PathBuf>,
    #[command(flatten)]
    sources: ListArguments,
    /// `cargo bench` adds this
    #[arg(long, hide = true)]
    bench: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let units = arguments.sources.units(None, &mut Inputs::default())?;
    let mut front_end = FrontEnd::default();
    let (mut in_glslang, mut in_representation) = (Duration::ZERO, Duration::ZERO);
    let mut count = 0;
    for unit in units.iter().filter(|unit| unit.language == Language::Glsl) {
        for variant in &unit.variants {
            let input = VariantSources::new(unit, variant).compiler_input();
            let start = Instant::now();
            let (module, _) = front_end
                .compile(&input)
                .map_err(|error| Diagnostic::new(error.cause).in_variant(&variant.name))?;
            in_glslang += start.elapsed();
            in_representation += checked_round_trip(&variant.name, &module.to_bytes())?;
            count += 1;
        }
    }
    let share = 100.0 * in_representation.as_secs_f64() / in_glslang.as_secs_f64();
    terminal::print(&format!(
        "{count} modules came back whole: glslang {in_glslang:.2?}, reading and writing {in_representation:.2?} ({share:.1}%)\n"
    ))?;
    for folder in &arguments.built {
        let build = Build::read(folder.as_ref())?;
        for (variant, bytes) in build.manifest.variants.iter().zip(&build.modules) {
            checked_round_trip(&variant.name, bytes)?;
        }
        terminal::print(&format!(
            "{} modules of {} came back whole\n",
            build.modules.len(),
            folder.display()
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn checked_round_trip(variant: &str, bytes: &[u8]) -> Result<Duration, Diagnostic> {
    let start = Instant::now();
    let written = round_trip(bytes).map_err(|error| Diagnostic::new(error).in_variant(variant))?;
    let time = start.elapsed();
    if written != bytes {
        return Err(Diagnostic::new("the module came back changed").in_variant(variant));
    }
    Ok(time)
}

/// From bytes to bytes: checks, indexes, splits into blocks, decodes every instruction and encodes it again.
fn round_trip(bytes: &[u8]) -> Result<Vec<u8>, ParseError> {
    let module = Module::from_bytes(bytes)?;
    black_box((Index::new(&module), Functions::of(&module)?));
    Ok(module
        .with_replaced(|encoded| Some(black_box(encoded.decode())))
        .to_bytes())
}
