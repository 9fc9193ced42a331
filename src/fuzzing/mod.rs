//! The fuzz targets: one function for each kind of input. Each says whether it accepted the bytes, and must
//! never panic. `scripts/fuzz` runs them under `cargo fuzz`.

mod differential;
mod program;

use std::path::Path;
use std::sync::Arc;

use rspirv::spirv::StorageClass;

pub use self::differential::{compare, optimiser};
use crate::build::source::{self, Scan};
use crate::build::verify::Lock;
use crate::build::{template, toolchain, variants};
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, Portion, Simulation};
use crate::dispatch::printf;
use crate::manifest::profile::Profile;
use crate::manifest::target::{TargetEnv, Version};
use crate::manifest::{self, Manifest, PrintfString};
use crate::report::inspect;
use crate::scenarios::cases;
use crate::scenarios::guesses::{Generator, Guess};
use crate::scenarios::plan::Plan;
use crate::spirv::analysis::ResourceUsage;
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::passes::{self, debug_printf, strip};
use crate::spirv::{needs, reflect};
use crate::support::diagnostic::{Diagnostic, Entrance, render};
use crate::support::source_file::SourceFile;
use crate::support::text;

/// Drawing the error is part of the test.
fn accepted<T>(result: Result<T, Diagnostic>) -> Option<T> {
    result
        .map_err(|error| render::errors(&error.into(), Entrance::CommandLine))
        .ok()
}

fn as_file(name: &str, bytes: &[u8]) -> Option<Arc<SourceFile>> {
    text::decode(bytes)
        .ok()
        .map(|text| SourceFile::holding(Path::new(name), text))
}

fn on_disk<T>(name: &str, bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).expect("a temporary file can be written");
    read(&path)
}

/// Decoding, and all that scans shader text or a compiler's log.
pub fn text(bytes: &[u8]) -> bool {
    let Ok(text) = text::decode(bytes) else {
        return false;
    };
    assert!(!text.contains(['\r', '\0']));
    Scan::of(&text);
    source::include_lines(&text);
    source::without_comments(&text);
    assert!(source::lines_through_version(&text) <= text.lines().count());
    toolchain::messages::first_error(&text, &["a.glsl", "b.glslh"]);
    template::metadata(&text).is_ok()
}

/// A template is read and translated, but not run: its Python can end the process, as a worker's may.
pub fn template(bytes: &[u8]) -> bool {
    let Some(file) = as_file("t.glsl", bytes) else {
        return false;
    };
    template::python_names(&file);
    accepted(template::translate(&file)).is_some()
}

pub fn variants(bytes: &[u8]) -> bool {
    let Some(file) = as_file("v.yaml", bytes) else {
        return false;
    };
    let Some(found) = accepted(variants::read_entries(&file, true, &|key| {
        !key.starts_with('.')
    })) else {
        return false;
    };
    found
        .entries
        .iter()
        .all(|entry| entry.count() > 1000 || accepted(entry.variants()).is_some())
}

pub fn cases(bytes: &[u8]) -> bool {
    as_file("c.test.yaml", bytes).is_some_and(|file| {
        accepted(cases::cases_in(&file, &|_| {
            Err(crate::support::diagnostic::Diagnostic::new(
                "there is no such file",
            ))
        }))
        .is_some()
    })
}

pub fn profile(bytes: &[u8]) -> bool {
    let profile = on_disk("profile.json", bytes, |path| {
        Profile::load(&path.to_string_lossy())
    });
    accepted(profile)
        .inspect(|profile| _ = profile.target_env())
        .is_some()
}

/// A manifest or a lock file.
pub fn records(bytes: &[u8]) -> bool {
    on_disk(manifest::FILE_NAME, bytes, |path| {
        let lock = accepted(Lock::read(path)).inspect(|lock| _ = lock.to_text());
        let manifest = accepted(Manifest::read(&path.with_file_name(""))).inspect(|manifest| {
            inspect::describe_build(manifest, &[Profile::baseline(Version(1, 1))]);
            manifest
                .variants
                .iter()
                .for_each(|variant| _ = inspect::describe_variant(variant));
        });
        lock.is_some() || manifest.is_some()
    })
}

/// Three lines: a format, one digit for the size of each argument, and the arguments.
pub fn printf(bytes: &[u8]) -> bool {
    let parts: Vec<&[u8]> = bytes.splitn(3, |&byte| byte == b'\n').collect();
    let [format, sizes, arguments] = parts[..] else {
        return false;
    };
    let argument_sizes = sizes
        .iter()
        .map(|size| size.wrapping_sub(b'0').into())
        .collect();
    let string = PrintfString {
        id: 0,
        text: String::from_utf8_lossy(format).into_owned(),
        argument_sizes,
    };
    let counter = (1 + arguments.len() as u32 / 4).to_le_bytes();
    printf::decode(&[&counter[..], &[0; 4], arguments].concat(), &[string]).is_ok()
}

/// The representation, with every analysis, every pass and the simulator.
pub fn module(bytes: &[u8]) -> bool {
    let Ok(module) = Module::from_bytes(bytes) else {
        return false;
    };
    assert_eq!(
        module.with_replaced(|encoded| Some(encoded.decode())),
        module
    );
    let index = Index::new(&module);
    needs::needs(&index, TargetEnv::Vulkan1_1);
    needs::BlockLayout::of(&index, TargetEnv::Vulkan1_1);
    needs::first_line_needing(&module, "shaderFloat16");
    ResourceUsage::of(&module);

    let printing = debug_printf::instrument(&module, (0, 9));
    let changed = [
        passes::declare_missing(module.clone()),
        passes::specialise(&module, &[(0, vec![0; 4])]),
        passes::with_one_invocation(&module),
        passes::zero_variables(&module, &[StorageClass::Function, StorageClass::Workgroup]),
        strip::shader_debug_info(&strip::clspv_reflection(&module)),
    ];
    inspect::diff_modules(("old", &module), ("new", &changed[0]));
    simulate(&module);
    reflect::reflect(&index).is_ok() && printing.is_ok()
}

/// Runs each entry point once, under all the checks.
fn simulate(module: &Module) -> Option<()> {
    const BUDGET: Budget = Budget {
        turns: 64,
        group: 1 << 16,
        run: 1 << 16,
    };
    let plan = Plan::of_module(module)
        .ok()
        .filter(|plan| plan.obstacle.is_none())?;
    let mut simulation = Simulation::new(&plan.job, 4, Precision::Declared).ok()?;
    let run = Generator::new(&plan, None).run_in_turn(&plan, &Guess::harmless()[0]);
    for fault in simulation.observed(&run, Portion::Whole, BUDGET).1.faults {
        fault.words(simulation.program(), plan.job.stage);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A seed that is refused would leave the fuzzer nothing to start from.
    #[test]
    fn each_target_accepts_its_seeds_and_survives_them_cut_short() {
        type Target = fn(&[u8]) -> bool;
        let targets: [(&str, Target); 9] = [
            ("text", text),
            ("template", template),
            ("variants", variants),
            ("cases", cases),
            ("profile", profile),
            ("records", records),
            ("printf", printf),
            ("module", module),
            ("optimiser", optimiser),
        ];
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let seeds = std::fs::read_to_string(root.join("fuzz/seeds.txt")).unwrap();
        for (name, target) in targets {
            let paths: Vec<&str> = seeds
                .lines()
                .filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '))
                // That one is a template, which it takes the whole program to build.
                .filter(|path| !path.ends_with(".spvasm"))
                .collect();
            assert!(!paths.is_empty(), "{name} has no seed");
            for path in paths {
                let bytes = std::fs::read(root.join(path)).unwrap();
                let bytes = if name == "module" {
                    crate::spirv::samples::from_source(path, &bytes).to_bytes()
                } else {
                    bytes
                };
                assert!(target(&bytes), "{path}");
                (0..bytes.len())
                    .step_by(bytes.len().div_ceil(160) * 4)
                    .for_each(|end| _ = target(&bytes[..end]));
            }
        }
    }
}
