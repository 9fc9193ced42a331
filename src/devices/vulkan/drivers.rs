//! Finds lavapipe and the system's drivers, and says how to start a worker that sees them.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::instance::Setup;
use crate::support::diagnostic::Diagnostic;
use crate::support::environment::{own_cache, user_cache, variable};
use crate::support::workers::Launch;

/// The first argument of a worker.
pub const WORKER_FLAG: &str = "--worker";

/// One set of drivers: a lavapipe folder's, or whatever the loader finds by itself.
#[derive(Clone)]
pub struct DriverSet {
    pub launch: Launch,
    pub setup: Setup,
}

/// A folder that `scripts/lavapipe` made, or a conda prefix, which has the same layout.
struct Folder {
    root: PathBuf,
    manifest: PathBuf,
}

impl Folder {
    fn open(path: &Path) -> Option<Self> {
        let root = std::path::absolute(path).ok()?;
        let manifest = manifest_in(&root, "lvp")?;
        Some(Self { root, manifest })
    }

    fn named(path: &Path) -> Result<Self, Diagnostic> {
        Self::open(path).ok_or_else(|| {
            Diagnostic::new(format!(
                "{} is not a lavapipe folder: it has no share/vulkan/icd.d/lvp_icd*.json",
                path.display()
            ))
            .note("scripts/lavapipe makes one")
        })
    }
}

/// The folders in which `scripts/setup` may have put `tool`.
pub fn installed(tool: &str) -> Vec<PathBuf> {
    let program = env::current_exe().unwrap_or_default();
    // A checkout's programs are in target/PROFILE or target/TRIPLE/PROFILE.
    let checkouts = program
        .ancestors()
        .take(5)
        .filter(|up| up.join("Cargo.toml").exists());
    (variable("SPVKILN_TOOLS").map(PathBuf::from).into_iter())
        .chain(checkouts.map(|up| up.join(".tools")))
        .chain(user_cache().map(|cache| cache.join("spvkiln-tools")))
        .map(|tools| tools.join(tool))
        .collect()
}

/// The first manifest under `root` of the driver called `name`.
pub(super) fn manifest_in(root: &Path, name: &str) -> Option<PathBuf> {
    let start = format!("{name}_icd");
    let is_meant = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let entries = fs::read_dir(root.join("share/vulkan/icd.d")).ok()?;
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(is_meant)
        .min()
}

/// The search path `name`, with `folder` in front.
fn first_in(name: &'static str, folder: PathBuf) -> (&'static str, OsString) {
    let rest: Vec<PathBuf> = variable(name).iter().flat_map(env::split_paths).collect();
    (
        name,
        env::join_paths([&folder].into_iter().chain(&rest))
            .unwrap_or_else(|_| folder.clone().into()),
    )
}

/// The sources to look for devices in; a lavapipe folder comes before the system.
pub fn sources(
    lavapipe: Option<&Path>,
    subgroup_size: u32,
    validate: bool,
) -> Result<Vec<DriverSet>, Diagnostic> {
    let folder = match lavapipe
        .map(PathBuf::from)
        .or_else(|| variable("SPVKILN_LAVAPIPE").map(PathBuf::from))
    {
        Some(path) => Some(Folder::named(&path)?),
        None => installed("vulkan")
            .iter()
            .find_map(|folder| Folder::open(folder)),
    };
    let mut environment: Vec<(&str, OsString)> = vec![
        // The default follows the processor, and results change with it.
        (
            "LP_NATIVE_VECTOR_WIDTH",
            (subgroup_size * 32).to_string().into(),
        ),
        // The workers already fill the cores.
        ("LP_NUM_THREADS", "0".into()),
        // Each variant must hear of its own errors, however many others have had the same.
        ("VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT", "false".into()),
        ("VK_KHRONOS_VALIDATION_DUPLICATE_MESSAGE_LIMIT", "0".into()),
        (
            "VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING",
            "false".into(),
        ),
    ];
    // One folder for each width, so that code compiled for one is never run at another.
    let cache = variable("MESA_SHADER_CACHE_DIR")
        .map(PathBuf::from)
        .or_else(own_cache);
    let cache = cache.map(|cache| cache.join(format!("mesa-{subgroup_size}")));
    let in_use =
        variable("MESA_SHADER_CACHE_DISABLE").is_none_or(|value| value == "false" || value == "0");
    environment.push(
        match cache.filter(|cache| in_use && fs::create_dir_all(cache).is_ok()) {
            Some(cache) => ("MESA_SHADER_CACHE_DIR", cache.into()),
            None => ("MESA_SHADER_CACHE_DISABLE", "true".into()),
        },
    );
    let source = |environment: &[(&str, OsString)], loaders| DriverSet {
        launch: Launch {
            environment: environment
                .iter()
                .map(|(name, value)| (name.into(), value.clone()))
                .collect(),
            ..Launch::of(WORKER_FLAG)
        },
        setup: Setup { loaders, validate },
    };
    let Some(folder) = folder else {
        return Ok(vec![source(&environment, vec![None])]);
    };
    // This program may have brought in the system's C++ library, which is too old for the folder's.
    let libraries = first_in("LD_LIBRARY_PATH", folder.root.join("lib"));
    if validate {
        let layers = first_in(
            "VK_ADD_LAYER_PATH",
            folder.root.join("share/vulkan/explicit_layer.d"),
        );
        environment.extend([layers, libraries.clone()]);
    }
    let own_loader = Some(folder.root.join("lib/libvulkan.so.1").into_os_string());
    let own_first = vec![own_loader.clone(), None];
    // The folder's layers are found through the folder's loader.
    let system = source(
        &environment,
        if validate {
            own_first.clone()
        } else {
            vec![None, own_loader]
        },
    );
    if lavapipe.is_none()
        && ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"]
            .iter()
            .any(|name| variable(name).is_some())
    {
        return Ok(vec![system]);
    }
    environment.extend([
        libraries,
        ("VK_DRIVER_FILES", folder.manifest.clone().into()),
        ("VK_ICD_FILENAMES", folder.manifest.into()),
        ("VK_LOADER_LAYERS_DISABLE", "~implicit~".into()),
    ]);
    Ok(vec![source(&environment, own_first), system])
}
