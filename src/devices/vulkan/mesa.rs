//! Starts one of Mesa's drivers over its shim for the kernel, so that it compiles for a GPU that is not there.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::drivers::{DriverSet, WORKER_FLAG, installed, manifest_in};
use super::instance::Setup;
use crate::support::diagnostic::Diagnostic;
use crate::support::environment::variable;
use crate::support::workers::{Launch, own_program};

#[derive(Debug)]
struct Maker {
    name: &'static str,
    driver: &'static str,
    shim: &'static str,
    /// The variable that tells the shim the model, and one model.
    model: Option<(&'static str, &'static str)>,
}

const MAKERS: [Maker; 5] = [
    Maker {
        name: "adreno",
        driver: "freedreno",
        shim: "freedreno",
        model: Some(("FD_GPU_ID", "740")),
    },
    Maker {
        name: "amd",
        driver: "radeon",
        shim: "amdgpu",
        model: Some(("AMDGPU_GPU_ID", "navi31")),
    },
    Maker {
        name: "apple",
        driver: "asahi",
        shim: "asahi",
        model: None,
    },
    Maker {
        name: "mali",
        driver: "panfrost",
        shim: "panfrost",
        model: Some(("PAN_GPU_ID", "a867")),
    },
    Maker {
        name: "nvidia",
        driver: "nouveau",
        shim: "nouveau",
        model: Some(("NOUVEAU_CHIPSET", "172")),
    },
];

/// A GPU as `--gpu` names it.
#[derive(Clone, Debug)]
pub struct Gpu {
    maker: &'static Maker,
    model: Option<String>,
}

impl FromStr for Gpu {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, model) = text
            .split_once('-')
            .map_or((text, None), |(name, model)| (name, Some(model)));
        let maker = MAKERS.iter().find(|maker| {
            maker.name == name
                && maker.model.is_some() == model.is_some_and(|model| !model.is_empty())
        });
        maker
            .map(|maker| Self {
                maker,
                model: model.map(str::to_owned),
            })
            .ok_or_else(|| {
                let examples = Self::examples().map(|gpu| gpu.to_string());
                format!(
                    "expected a maker and a model, as in {}",
                    Vec::from_iter(examples).join(", ")
                )
            })
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.maker.name)?;
        self.model
            .iter()
            .try_for_each(|model| write!(f, "-{model}"))
    }
}

impl Gpu {
    /// One of each maker.
    pub fn examples() -> impl Iterator<Item = Self> {
        MAKERS.iter().map(|maker| Self {
            maker,
            model: maker.model.map(|(_, model)| model.into()),
        })
    }

    /// From `folder`, or else from the first of the usual places that has this maker's driver and shim.
    pub fn drivers(&self, folder: Option<&Path>) -> Result<DriverSet, Diagnostic> {
        let named = folder
            .map(PathBuf::from)
            .or_else(|| variable("SPVKILN_MESA").map(PathBuf::from));
        let roots = named.map_or_else(
            || [installed("mesa"), vec!["/usr".into()]].concat(),
            |root| vec![root],
        );
        let program = own_program().map_err(|error| {
            Diagnostic::new(format!("cannot find this program's file: {error}"))
        })?;
        roots
            .iter()
            .find_map(|root| self.in_folder(&std::path::absolute(root).ok()?, &program))
            .ok_or_else(|| {
                let Maker { driver, shim, .. } = self.maker;
                let places =
                    Vec::from_iter(roots.iter().map(|root| root.display().to_string())).join(", ");
                Diagnostic::new(format!(
                    "{self} takes Mesa's {driver} driver and its {shim} shim, which were not found"
                ))
                .note(format!("looked in {places}"))
                .note("`scripts/mesa DIR` makes a folder for --mesa")
            })
    }

    fn in_folder(&self, root: &Path, program: &Path) -> Option<DriverSet> {
        let manifest = manifest_in(root, self.maker.driver)?;
        let folders = [
            "lib".into(),
            "lib64".into(),
            format!("lib/{}-linux-gnu", std::env::consts::ARCH),
        ]
        .map(|folder| root.join(folder));
        let file = format!("lib{}_noop_drm_shim.so", self.maker.shim);
        let libraries = folders.iter().find(|folder| folder.join(&file).exists())?;
        let mut environment: Vec<(&str, OsString)> = vec![
            ("VK_DRIVER_FILES", manifest.into()),
            ("VK_LOADER_LAYERS_DISABLE", "~implicit~".into()),
            ("MESA_SHADER_CACHE_DISABLE", "true".into()),
            ("PAN_I_WANT_A_BROKEN_VULKAN_DRIVER", "1".into()),
        ];
        environment.extend(
            self.maker
                .model
                .map(|(name, _)| name)
                .zip(self.model.as_ref().map(OsString::from)),
        );
        let linker = root.join("glibc/ld.so");
        // Both find the shim by its name, since a list of paths to preload cannot hold a space.
        let launch = if linker.exists() {
            let path = std::env::join_paths([&root.join("glibc"), libraries]).ok()?;
            Launch {
                program: Some(linker.into()),
                arguments: vec![
                    "--library-path".into(),
                    path,
                    "--preload".into(),
                    file.into(),
                    program.into(),
                    WORKER_FLAG.into(),
                ],
                ..Launch::default()
            }
        } else {
            environment.extend([
                ("LD_LIBRARY_PATH", libraries.into()),
                ("LD_PRELOAD", file.into()),
            ]);
            Launch::of(WORKER_FLAG)
        };
        Some(DriverSet {
            launch: Launch {
                environment: environment
                    .into_iter()
                    .map(|(name, value)| (name.into(), value))
                    .collect(),
                ..launch
            },
            setup: Setup {
                loaders: vec![None],
                validate: false,
            },
        })
    }
}
