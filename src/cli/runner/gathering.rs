//! Runs some variants ahead of the test that holds them all, in an action of Bazel or a derivation of Nix.
//!
//! Such a run writes what a cache would keep, and the test takes from that only what has the right key. So it can make
//! a test faster, but never wrong, and it leaves every failure for the test to report.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::judge::outline::Excerpts;
use crate::manifest::{Manifest, Program};
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::{self, Case};
use crate::support::cache::{Bundle, Cache};
use crate::support::diagnostic::{Diagnostic, Location, Result};
use crate::support::files::Inputs;
use crate::support::terminal;

#[derive(Args)]
pub struct GatherFlags {
    /// Only write the results for a batch to this file
    #[arg(long, hide = true)]
    pub gather: Option<PathBuf>,
    /// Gather the results of the programs that several batches make up, and not those of variants
    #[arg(long, hide = true, requires = "gather")]
    pub gather_programs: bool,
    /// A file that --gather wrote, to take results from in place of a cache
    #[arg(long, hide = true)]
    pub gathered: Vec<PathBuf>,
}

/// Some variants, with nothing that an edit to a comment changes.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub manifest: Manifest,
    pub modules: Vec<Arc<ByteBuf>>,
    /// For the checker, whose modules are outlines.
    pub excerpts: Excerpts,
    /// The names of a program and of one of its stages. Its other stages may be in other batches.
    pub memberships: Vec<(String, String)>,
}

/// What a run ahead works on.
pub struct Ahead<'a> {
    pub builds: Builds,
    pub excerpts: Excerpts,
    pub cases: Vec<Case>,
    pub cache: &'a Cache,
}

impl Batch {
    /// With no batch, there is nothing to run.
    pub fn store(batch: Option<&Self>, path: &Path) -> Result<(), Diagnostic> {
        store(path, &batch)
    }

    /// The programs whose stages are all among `batches`, with those stages.
    fn of_programs(batches: Vec<Self>) -> Option<Self> {
        let mut programs = BTreeMap::<String, BTreeSet<String>>::new();
        let mut stages = BTreeMap::new();
        let mut excerpts = Excerpts::default();
        let mut manifest = None;
        for mut batch in batches
            .into_iter()
            .filter(|batch| !batch.memberships.is_empty())
        {
            for (program, stage) in batch.memberships {
                programs.entry(program).or_default().insert(stage);
            }
            for (variant, module) in batch.manifest.variants.drain(..).zip(batch.modules) {
                stages.insert(variant.name.clone(), (variant, module));
            }
            excerpts.0.extend(batch.excerpts.0);
            manifest = Some(batch.manifest);
        }
        let mut manifest = manifest?;
        let modules;
        (manifest.variants, modules) = stages.into_values().unzip();
        for (name, stages) in &programs {
            let stages = stages.iter().map(|stage| manifest.find(stage));
            let Some(mut stages) = stages.collect::<Option<Vec<_>>>() else {
                continue;
            };
            stages.sort_by_key(|stage| stage.place_in_program());
            if let Some(excerpt) = excerpts.0.get(&stages.last()?.name) {
                excerpts.0.insert(name.clone(), excerpt.clone());
            }
            manifest.programs.push(Program::new(name, &stages));
        }
        (!manifest.programs.is_empty()).then_some(Self {
            manifest,
            modules,
            excerpts,
            memberships: Vec::new(),
        })
    }
}

impl GatherFlags {
    /// What --gather runs.
    pub fn batch(&self, paths: &[PathBuf]) -> Result<Option<Batch>, Diagnostic> {
        let mut batches = Vec::new();
        for path in paths {
            batches.extend(load::<Option<Batch>>(path)?);
        }
        Ok(if self.gather_programs {
            Batch::of_programs(batches)
        } else {
            batches.pop()
        })
    }

    /// The gathered results if there are any, or else what `usual` gives.
    pub fn cache_or(
        &self,
        usual: impl FnOnce() -> Result<Cache, Diagnostic>,
    ) -> Result<Cache, Diagnostic> {
        if self.gathered.is_empty() {
            return usual();
        }
        let mut all = Bundle::new();
        for path in &self.gathered {
            all.extend(load::<Bundle>(path)?);
        }
        Ok(Cache::Given(all))
    }
}

/// Has `run` fill a cache, and writes that to `output`, however the run ends.
pub fn gather(
    batch: Option<Batch>,
    case_paths: &[PathBuf],
    output: &Path,
    run: impl FnOnce(Ahead) -> Result<()>,
) -> Result<()> {
    let cache = Cache::Gathering(Default::default());
    if let Some(Batch {
        manifest,
        modules,
        excerpts,
        ..
    }) = batch.filter(|batch| !batch.modules.is_empty())
    {
        terminal::keep_warnings_back();
        _ = cases::read_all(case_paths, &mut Inputs::default()).and_then(|mut cases| {
            // The variants that a case names may be in another batch.
            for case in &mut cases {
                case.is_optional = true;
            }
            run(Ahead {
                builds: Builds::in_memory(manifest, modules),
                excerpts,
                cases,
                cache: &cache,
            })
        });
    }
    Ok(store(output, &cache.into_bundle())?)
}

fn store(path: &Path, value: &impl Serialize) -> Result<(), Diagnostic> {
    let bytes = rmp_serde::to_vec_named(value).expect("plain data always serialises");
    fs::write(path, bytes).map_err(|error| Diagnostic::io("write", path, &error))
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    let bytes = fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    rmp_serde::from_slice(&bytes).map_err(|_| {
        Diagnostic::new("this is not what the step before writes, in this release of spvkiln")
            .at(Location::of(path))
    })
}
